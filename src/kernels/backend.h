#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/path.h"
#include "frontend/caller.h"
#include "kernels/job.h"
#include "kernels/manifest.h"

namespace fatwood::kernels {

#if defined(__aarch64__)
inline constexpr std::string_view processor_name = "aarch64";
#else
inline constexpr std::string_view processor_name = "x86_64";
#endif

// What a backend adds to a build.
struct Backend {
  Arguments defines;
  std::vector<fs::path> headers;
  std::vector<fs::path> library_roots;  // besides the headers
  Arguments link_flags;
  fs::path run_path;  // where the toolkit's libraries are, which the loader may not know
  // Gives link flags, in a working directory, the names that the toolkit's libraries have here.
  std::function<void(Arguments&, const fs::path&)> respell_libraries = [](auto&, const auto&) {};

  Language device_language = Language::cxx;
  Arguments device_compiler;
  Arguments device_flags;

  // Narrows a table's targets and flags to those that are built. False if the table is left out.
  std::function<bool(SourceTable&)> adapt = [](SourceTable&) { return true; };
};

// The name of the backend to build: the job's, else torch's own if the repo has it, else "cpu".
// Throws Error(bad_value).
[[nodiscard]] std::string choose_backend(const Manifest& manifest, const Job& job, const frontend::Caller& caller);

// Throws Error(bad_value), NoToolkit or NoArchitecture.
[[nodiscard]] Backend describe_backend(const std::string& name, const Manifest& manifest, const Job& job,
                                       const frontend::Caller& caller);

// Throws Error(bad_value) if a release of `what` is outside the bounds.
void require_within(const Bounds& bounds, const frontend::Release& release, std::string_view what);

}  // namespace fatwood::kernels
