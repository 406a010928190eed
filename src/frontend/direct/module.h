#pragma once

#include <string>
#include <vector>

#include "base/path.h"
#include "sdk/caller.h"

namespace fatwood {

// A shared library, described directly. Relative paths start at `directory`, and flags are shell text.
struct ModuleDescription {
  std::string name;
  std::vector<fs::path> sources;
  std::vector<std::string> cflags;
  std::vector<std::string> cuda_cflags;
  std::vector<std::string> ldflags;
  std::vector<fs::path> include_paths;
  std::vector<fs::path> system_include_paths;
  Arguments architectures;  // such as sm_90; empty to go by the environment
  std::string limited_api;  // the oldest Python, such as "3.9"; empty for the whole API
  bool device_link = false;
  bool with_torch = false;
  bool flashinfer = false;  // whether FlashInfer's variables and libraries count
  fs::path directory;
};

// Throws Error(missing_file) or Error(bad_value), with the line and the key.
[[nodiscard]] ModuleDescription read_module_file(const fs::path& file);

// Without `with_torch`, the caller's torch only says where Python's headers and pip's toolkits are, and may be empty.
// Throws Error(bad_value), Error(missing_file), NoToolkit or NoArchitecture.
[[nodiscard]] Request make_request(const ModuleDescription& module, const Caller& caller);

}  // namespace fatwood
