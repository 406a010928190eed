#include "sdk/mismatches.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "sdk/release.h"
#include "toolchain/hints.h"

namespace fatwood {

std::string cuda_major_mismatch(const TorchInstall& torch, const CudaToolkit& toolkit) {
  const auto wanted = parse_release(torch.cuda_version);
  const auto found = release_of(toolkit);
  if (!wanted || !found || wanted->first == found->first) return {};
  return fmt::format(
      "torch was built for CUDA {0}, but the toolkit with the headers {1} is CUDA {2}, and major versions do not go "
      "together. Name a CUDA {3} toolkit in CUDA_HOME, or install a torch that was built for CUDA {4}.",
      to_string(*wanted), toolkit.headers.native(), to_string(*found), wanted->first, found->first);
}

void throw_if_cuda_majors_differ(const Error& error, const Request& request, const TorchInstall& torch) {
  const auto is_named = [&](const fs::path& root) { return contains(error.what(), root.parent_path().native() + '/'); };
  if (error.kind() != ErrorKind::build_failed || std::ranges::none_of(request.library_roots, is_named)) return;
  for (const fs::path& root : request.library_roots) {
    const std::string mismatch = cuda_major_mismatch(torch, {.headers = root});
    if (!mismatch.empty()) throw Error(error.kind(), with_hint(error.what(), mismatch));
  }
}

unsigned newest_glibcxx(const fs::path& library) {
  constexpr std::string_view prefix = "GLIBCXX_3.4.";
  const std::string bytes = try_read_file(library).value_or("");
  std::uint64_t newest = 0;
  for (std::size_t found = bytes.find(prefix); found != std::string::npos; found = bytes.find(prefix, found + 1)) {
    newest =
        std::max(newest, number_after(std::string_view(bytes).substr(found, prefix.size() + 3), prefix).value_or(0));
  }
  return static_cast<unsigned>(newest);
}

std::string libstdcxx_mismatch(const fs::path& compilers, const fs::path& pythons) {
  const unsigned built = newest_glibcxx(compilers);
  const unsigned loaded = newest_glibcxx(pythons);
  if (loaded == 0 || loaded >= built) return {};
  return fmt::format("Python loads {}, which has GLIBCXX_3.4.{}, but the compiler builds for GLIBCXX_3.4.{}. {}",
                     pythons.native(), loaded, built, old_libstdcxx_fix);
}

}  // namespace fatwood
