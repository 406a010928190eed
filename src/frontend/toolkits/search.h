#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/process.h"

namespace fatwood::frontend {

class NoToolkit : public Error {
 public:
  explicit NoToolkit(const std::string& message) : Error(ErrorKind::missing_tool, message) {}
};

struct Place {
  fs::path home;
  std::string origin;  // why we look there
};

struct ToolkitSearch {
  std::string name;
  std::string compiler;
  Arguments variables;                  // of those that are set, the last counts; torch's global has that name too
  std::optional<fs::path> torchs_home;  // that global
  std::vector<Place> usual;
  std::function<std::optional<fs::path>(const fs::path& home)> missing_part;
  std::string advice;
};

// A home that the user named must be complete. Without one, the first usual place that is complete wins.
// Throws NoToolkit, which says where it looked.
[[nodiscard]] fs::path find_toolkit_home(const ToolkitSearch& search, const Environment& environment);

// pip's wheels have libcudart.so.13 and no libcudart.so, so -lcudart finds nothing. Changes each such -l option to the
// versioned name in a toolkit's folder of libraries, and says whether there was one.
bool use_versioned_libraries(Arguments& link_flags, const fs::path& libraries, const fs::path& working_directory);

}  // namespace fatwood::frontend
