#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/path.h"
#include "plan/request.h"

namespace fatwood {

// What `fatwood build` is asked for: C++, CUDA or HIP files, and no torch. Relative paths start at `directory`.
struct FileBuild {
  std::vector<fs::path> sources;
  fs::path output;          // its ending chooses the product
  Arguments architectures;  // such as sm_90, gfx90a or native
  std::optional<fs::path> ck_dir;

  std::vector<fs::path> include_paths;
  Arguments definitions;  // NAME or NAME=VALUE
  Arguments cflags;       // for C++ and HIP
  Arguments cuda_cflags;  // for CUDA and HIP
  Arguments ldflags;

  std::string standard;   // such as c++20; empty for the default
  std::string opt_level;  // what follows -O; empty for the default
  bool debug = false;
  bool save_temps = false;
  bool resource_usage = false;
  // By default these are on for Composable Kernel, as in Inductor, and otherwise off.
  std::optional<bool> flush_denormals;
  std::optional<bool> fast_math;
  // The options as a running Inductor has them, in place of those made from the members above.
  std::optional<Arguments> inductor_options;

  fs::path directory;
  fs::path python_prefix;  // where pip's toolkits may be
  Environment environment;
};

[[nodiscard]] bool has_source_suffix(const fs::path& path);
// Throws Error(bad_value) or Error(missing_file).
void check_sources(const std::vector<fs::path>& sources);

[[nodiscard]] Product product_named(const fs::path& output);
[[nodiscard]] std::string name_of_build(const FileBuild& job);

// Starts a process only to ask for the machine's GPUs, and writes nothing.
// Throws Error(bad_value), Error(missing_file), NoToolkit or NoArchitecture.
[[nodiscard]] Request make_request(const FileBuild& job);

}  // namespace fatwood
