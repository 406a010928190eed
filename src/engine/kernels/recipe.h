#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/kernels/device_code.h"
#include "engine/steps/steps.h"

// A lazy library has a recipe in the place of each fat binary: all that it takes to compile the file's kernels,
// whatever becomes of the sources and the store.
namespace fatwood {

[[nodiscard]] std::string write_recipe(const StepContext& context, std::span<const DeviceCode> architectures);

// The kernels of this source that lazy libraries have asked for, the latest last.
[[nodiscard]] std::vector<std::string> used_kernels(const Store& store, std::string_view name, const fs::path& source);

// Compiles a kernel, or without one the variables, and all that has to be compiled with it. Returns the modules as
// src/runtime/lazy.h reads them. Throws Error(build_failed) with the compiler's text.
[[nodiscard]] std::string follow_recipe(std::string_view bytes, const std::string& kernel, BuildOptions options);

}  // namespace fatwood
