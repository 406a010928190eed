#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "frontend/kernel_repo/capabilities.h"
#include "sdk/release.h"

namespace fatwood::kernels {

using Texts = std::vector<std::string>;
using Warn = std::function<void(std::string_view)>;

struct ListedFile {
  fs::path path;      // relative to the repo, and within it
  std::string place;  // where build.toml names it
};

// A [kernel.NAME] table, or the binding files of [torch].
struct SourceTable {
  std::string place;
  std::string backend;
  bool is_rust = false;
  std::vector<ListedFile> files;
  std::vector<fs::path> includes;
  Texts cxx_flags;
  Texts device_flags;  // cuda-flags or hip-flags
  CudaTargets cuda_targets;
  Texts rocm_targets;
  std::optional<Release> least_cuda;
  std::optional<Release> cutlass;
};

struct Bounds {
  std::optional<Release> least;
  std::optional<Release> most;
};

// Another kernel that this one loads.
struct KernelDependency {
  std::string repo_id;
  std::optional<std::int64_t> version;
  std::string revision;
};

struct Dependencies {
  Texts python;
  std::vector<KernelDependency> kernels;
};

// A build.toml of any edition.
struct Manifest {
  std::string name;         // with dashes, as metadata has it
  std::string python_name;  // of the package's folder
  std::int64_t version = 1;
  std::string license;
  std::string upstream;
  std::string source;

  Texts backends;            // empty if any will do
  bool python_only = false;  // nothing is compiled
  Texts package_suffixes;    // of the files to ship, without the dot
  Bounds cuda;
  Bounds torch;
  // By backend. The empty name stands for all.
  std::map<std::string, Release> stable_abi;
  std::map<std::string, Dependencies> dependencies;

  SourceTable binding;  // for a Python-only repo it has nothing but targets
  std::vector<SourceTable> kernels;

  [[nodiscard]] std::optional<Release> stable_abi_for(const std::string& backend) const;
  [[nodiscard]] Dependencies dependencies_for(const std::string& backend) const;
};

// Warns of unknown keys. Throws Error(bad_value), which names the file, the line and the key, or Error(missing_file).
[[nodiscard]] Manifest read_manifest(const fs::path& repo, const Warn& warn);

}  // namespace fatwood::kernels
