#pragma once

#include <span>
#include <string>

#include "flags/parser.h"

namespace fatwood {

// -isystem for each folder that needs a flag.
[[nodiscard]] Arguments system_includes(const std::vector<fs::path>& folders);

// The items of lists that have commas, semicolons or spaces between them.
[[nodiscard]] Arguments listed_items(const Arguments& lists);

// Changes every spelling of -std=c++17 to C++20, and says whether there was one.
bool raise_cxx17_to_cxx20(Arguments& words);

// Makes the files that flags name, and the folders for headers and libraries, absolute.
void anchor_paths(Arguments& words, const fs::path& directory, Dialect dialect);

}  // namespace fatwood
