#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/files.h"

namespace fatwood::ninja {

// Only ninja itself can be trusted with this, be it to build it or to say what is wrong. The message says why.
class OutsideSubset : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A `build` statement. Paths are as ninja hands them to commands, so they may be relative to its working directory.
struct Edge {
  std::vector<std::string> outputs;
  std::vector<std::string> inputs;
  std::vector<std::string> other_paths;  // those after `|`, `||` or `|@`
  std::string command;                   // shell text
  Reason why_unsupported;                // what else the edge asks of ninja, such as a response file; may be empty
};

struct ManifestFile {
  fs::path path;
  std::vector<Edge> edges;
  std::vector<std::string> defaults;
  bool defines_names = false;  // whether it has variables or rules, which its subninjas would inherit
  std::size_t depth = 0;
};

inline constexpr std::size_t deepest_subninja = 8;
inline constexpr std::size_t most_manifest_bytes = std::size_t{256} << 20;  // read and expanded, of all files together

// The file and then its subninjas, with all variables expanded. Throws OutsideSubset.
[[nodiscard]] std::vector<ManifestFile> read_manifest(const fs::path& file, const fs::path& working_directory);

}  // namespace fatwood::ninja
