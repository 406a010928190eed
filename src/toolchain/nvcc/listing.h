#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/process.h"

namespace fatwood {

// What `nvcc --dryrun` prints.
struct NvccListing {
  Environment variables;  // what nvcc sets for its tools
  std::vector<Arguments> commands;
  std::string remarks;  // nvcc's own warnings
  Reason why_plain;     // if not empty, why the commands may not be what nvcc would run
};

[[nodiscard]] NvccListing parse_nvcc_listing(std::string_view text);

}  // namespace fatwood
