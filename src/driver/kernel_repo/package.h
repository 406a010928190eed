#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/path.h"
#include "frontend/kernel_repo/manifest.h"
#include "sdk/torch/install.h"

namespace fatwood::kernels {

// The files of a variant's folder, by their paths within it. docs/integrations.md describes the format.
using Package = std::map<std::string, std::string>;

// Those that the repo itself has. Throws Error(missing_file) or Error(bad_value).
[[nodiscard]] Package read_package(const Manifest& manifest, const fs::path& repo);

// What a package was built as.
struct Identity {
  std::string ops_name;
  std::string backend;
  Texts architectures;
  bool windows = false;
};

[[nodiscard]] std::string library_name(const Identity& identity);

// Adds _ops.py.
void add_operators_module(Package& package, const Manifest& manifest, const Identity& identity);

// Adds what `kernels` needs to load it: metadata.json, and an entry point for its old releases.
void add_metadata(Package& package, const Manifest& manifest, const Identity& identity);

// Such as torch211-cxx11-cu130-x86_64-linux.
[[nodiscard]] std::string variant_name(const Manifest& manifest, const std::string& backend, const TorchInstall& torch);

}  // namespace fatwood::kernels
