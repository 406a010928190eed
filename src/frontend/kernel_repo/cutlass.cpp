#include "frontend/kernel_repo/cutlass.h"

#include <fmt/format.h>

#include <optional>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace fatwood::kernels {
namespace {

bool has_cutlass(const fs::path& headers) { return identify(headers / "cutlass/cutlass.h").has_value(); }

// Releases before 3.4.1 do not say.
std::optional<Release> cutlass_release(const fs::path& headers) {
  const std::string text = try_read_file(headers / "cutlass/version.h").value_or("");
  const auto major = number_after(text, "#define CUTLASS_MAJOR");
  const auto minor = number_after(text, "#define CUTLASS_MINOR");
  return major && minor ? std::optional(Release(*major, *minor)) : std::nullopt;
}

bool is_release(const fs::path& headers, const Release& needed) {
  const auto release = cutlass_release(headers);
  return release ? *release == needed : needed < Release(3, 5);
}

std::string release_text(const fs::path& headers) {
  const auto release = cutlass_release(headers);
  return release ? to_string(*release) : "an unknown release";
}

std::vector<fs::path> with_utilities(const fs::path& headers) {
  const fs::path utilities = headers.parent_path() / "tools/util/include";
  return identify(utilities) ? std::vector{headers, utilities} : std::vector{headers};
}

std::optional<fs::path> named_cutlass(const Job& job, const Environment& environment) {
  for (const fs::path& folder : job.include_paths) {
    if (has_cutlass(folder)) return folder;
  }
  for (const char* name : {"CUTLASS_SRC_DIR", "CUTLASS_PATH", "CUTLASS_DIR"}) {
    const std::string value = variable(environment, name);
    if (value.empty()) continue;
    for (const fs::path& folder : {fs::absolute(value) / "include", fs::absolute(value)}) {
      if (has_cutlass(folder)) return folder;
    }
    throw Error(ErrorKind::missing_file,
                fmt::format("{} is {}, which has no include/cutlass/cutlass.h. Point it at a checkout of CUTLASS, or "
                            "unset it.",
                            name, value));
  }
  return std::nullopt;
}

}  // namespace

std::vector<fs::path> find_cutlass(const Release& needed, const Job& job, const Caller& caller) {
  const std::string wanted = to_string(needed);
  if (const auto named = named_cutlass(job, caller.environment)) {
    if (!is_release(*named, needed)) {
      caller.warn(
          fmt::format("build.toml asks for CUTLASS {}, but {} has {}.", wanted, named->native(), release_text(*named)));
    }
    return with_utilities(*named);
  }
  std::vector<fs::path> installed = {caller.torch.python_prefix / "include"};
  for (const fs::path& folder : job.python_path) {
    installed.insert(installed.end(),
                     {folder / "cutlass_library/source/include", folder / "flashinfer/data/cutlass/include"});
  }
  std::string others;
  for (const fs::path& headers : installed) {
    if (!has_cutlass(headers)) continue;
    if (is_release(headers, needed)) return with_utilities(headers);
    others += fmt::format(" {} has {}.", headers.native(), release_text(headers));
  }
  throw Error(
      ErrorKind::missing_file,
      fmt::format(
          "This kernel needs CUTLASS {0}, which was not found.{1} Set CUTLASS_SRC_DIR to a checkout of "
          "that release or, if it is published as a package, run: pip install --no-deps 'nvidia-cutlass=={0}.*'",
          wanted, others));
}

}  // namespace fatwood::kernels
