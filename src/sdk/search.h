#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/process.h"

namespace fatwood {

class NoToolkit : public Error {
 public:
  explicit NoToolkit(const std::string& message) : Error(ErrorKind::missing_tool, message) {}
};

struct Candidate {
  fs::path home;
  std::string origin;  // why we look there
};

struct ToolkitSearch {
  std::string name;
  std::string compiler;
  Arguments variables;                  // of those that are set, the last counts; torch's global has that name too
  std::optional<fs::path> torchs_home;  // that global
  std::vector<Candidate> usual;
  std::function<std::optional<fs::path>(const fs::path& home)> missing_part;
  std::string advice;
};

// A home that the user named must be complete. Without one, the first usual place that is complete wins.
// Throws NoToolkit, which says where it looked.
[[nodiscard]] fs::path find_toolkit_home(const ToolkitSearch& search, const Environment& environment);

}  // namespace fatwood
