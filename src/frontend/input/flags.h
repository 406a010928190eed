#pragma once

#include <span>
#include <string>

#include "flags/parser.h"
#include "frontend/input/shell_text.h"

namespace fatwood::frontend {

// The words of a variable that names a tool, such as CXX="ccache g++". A file's name is one word, spaces and all.
// Empty if the variable is not set.
[[nodiscard]] Arguments tool_words(const Environment& environment, const std::string& name);

[[nodiscard]] Arguments cxx_command(const Environment& environment);

// The flags that make nvcc use the compiler in CC, if that is set, and the compiler that it then uses.
[[nodiscard]] Arguments nvcc_host_flags(const Environment& environment);
[[nodiscard]] Arguments nvcc_host_command(const Environment& environment);

// -isystem for each folder that needs a flag.
[[nodiscard]] Arguments system_includes(const std::vector<fs::path>& folders);

// The items of lists that have commas, semicolons or spaces between them.
[[nodiscard]] Arguments listed_items(const Arguments& lists);

// Changes every spelling of -std=c++17 to C++20, and says whether there was one.
bool raise_cxx17_to_cxx20(Arguments& words);

// Makes the files that flags name, and the folders for headers and libraries, absolute.
void anchor_paths(Arguments& words, const fs::path& directory, Dialect dialect);

}  // namespace fatwood::frontend
