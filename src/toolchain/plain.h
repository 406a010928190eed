#pragma once

#include <string>

#include "plan/request.h"

namespace fatwood {

struct PlainFiles {
  fs::path source;  // its own path, or a copy's
  fs::path object;
  fs::path dependencies;
};

// The one call with which the source's compiler makes its object, and lists the files that it read.
// Throws Error(bad_value).
[[nodiscard]] Arguments plain_command(const Request& request, const Source& source, const PlainFiles& files);

// nvcc hands the paths of its inputs and outputs to a shell, between double quotes.
[[nodiscard]] std::string path_for_nvcc(const std::string& path);

}  // namespace fatwood
