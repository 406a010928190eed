#pragma once

#include <span>
#include <string>

#include "plan/request.h"

namespace fatwood::frontend {

void append(Arguments& arguments, const Arguments& more);

// The words of flags as torch's users write them: shell text, in which `$$` stands for `$`. No variable is expanded
// and no command is run. Throws Error(bad_value).
[[nodiscard]] Arguments flag_words(std::span<const std::string> flags);

// The words of a variable that names a tool, such as CXX="ccache g++". A file's name is one word, spaces and all.
// Empty if the variable is not set.
[[nodiscard]] Arguments tool_words(const Environment& environment, const std::string& name);

// Changes every spelling of -std=c++17 to C++20, and says whether there was one.
bool raise_cxx17_to_cxx20(Arguments& words);

// Makes the folders that flags name for headers and libraries absolute.
void anchor_paths(Arguments& flags, const fs::path& directory);

}  // namespace fatwood::frontend
