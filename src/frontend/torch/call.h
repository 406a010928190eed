#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/path.h"

namespace fatwood {

// The arguments that only load_inline has.
struct InlineSources {
  std::vector<std::string> cpp;
  std::vector<std::string> cuda;
  // Names and docstrings. Without a list, the sources define the module themselves.
  std::optional<std::vector<std::pair<std::string, std::string>>> functions;
  bool translate_errors = true;
  bool implicit_headers = true;
};

// One call of load or load_inline. Paths are absolute, and flags are shell text.
struct TorchCall {
  std::string name;
  std::vector<fs::path> sources;
  std::optional<InlineSources> inline_sources;
  std::vector<std::string> cflags;
  std::vector<std::string> cuda_cflags;
  std::vector<std::string> ldflags;
  std::vector<fs::path> include_paths;
  fs::path build_directory;
  std::optional<bool> with_cuda;
  bool standalone = false;
  fs::path lazy_compiler;  // as in a Request
};

}  // namespace fatwood
