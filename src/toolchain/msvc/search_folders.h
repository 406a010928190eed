#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/request.h"

// For MSVC, which cannot be observed.
namespace fatwood {

// The folders that an option such as /I names, in either spelling, and then those of a variable.
[[nodiscard]] std::vector<fs::path> searched_folders(const Arguments& flags, std::string_view option, bool ignore_case,
                                                     const std::string& variable_name, const Request& request);

// Where a new file would be found before one of the headers that a source has read. A folder that is absent,
// with a slash at its end, stands for all within it.
[[nodiscard]] std::vector<fs::path> places_that_would_hide(const std::vector<fs::path>& headers, const Request& request,
                                                           const Source& source);

}  // namespace fatwood
