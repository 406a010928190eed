#pragma once

#include <filesystem>
#include <string_view>

// In the engine a path is UTF-8 text with forward slashes, and converts to and from std::string. On POSIX the standard
// library's is just that.
#ifdef _WIN32
#include "base/windows/path.h"
#endif

namespace fatwood {

#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
namespace fs = std::filesystem;
#endif

inline constexpr char path_list_separator = on_windows ? ';' : ':';
inline constexpr std::string_view program_suffix = on_windows ? ".exe" : "";

}  // namespace fatwood
