#include "toolchain/hints.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "base/text.h"

namespace fatwood {
namespace {

bool has_line_with(std::string_view output, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(split(output, '\n'), [&](std::string_view line) {
    return std::ranges::all_of(parts, [&](std::string_view part) { return contains(line, part); });
  });
}

std::string host_compiler_hint(std::string_view output) {
  const auto advise = [](std::string_view family, std::string_view program, std::uint64_t newest) {
    return fmt::format(
        "nvcc's host compiler is too new for it: this nvcc takes {0} up to {2}. Install {1}-{2} and set CC={1}-{2}, or "
        "name a newer CUDA toolkit in CUDA_HOME.",
        family, program, newest);
  };
  if (const auto newest = number_after(output, "unsupported GNU version! gcc versions later than")) {
    return advise("GCC", "g++", *newest);
  }
  const auto refused = number_after(output, "unsupported clang version! clang version must be less than");
  return refused ? advise("Clang", "clang++", *refused - 1) : "";
}

std::string cuda_hint(std::string_view output) {
  if (contains(output, "CUDA compiler and CUDA toolkit headers are incompatible") ||
      has_line_with(output, {"Unsupported .version", "current version is"}) ||
      has_line_with(output, {"nvlink", "newer than toolkit"})) {
    return "nvcc's programs and the CUDA headers or libraries are of different releases. Name one whole toolkit in "
           "CUDA_HOME, and take other toolkits out of PATH, CPATH and the flags. With pip and CUDA 13, install them "
           "together, as in "
           "pip install 'cuda-toolkit[nvcc,nvvm,crt,cccl]==13.0.*'.";
  }
  if (has_line_with(output, {"libcudart.so.", "cannot open shared object file"}) ||
      has_line_with(output, {"version `libcudart.so.", "not found"})) {
    return "The library was built with a CUDA toolkit whose runtime this process lacks, usually as its major version "
           "is "
           "not torch's. Name a toolkit of torch.version.cuda's major version in CUDA_HOME.";
  }
  if (contains(output, "CUDA driver version is insufficient") || contains(output, "with an unsupported toolchain")) {
    return "The GPU's driver is older than the CUDA toolkit. Update the driver, or name a toolkit in CUDA_HOME that is "
           "no newer than the CUDA version that nvidia-smi shows.";
  }
  return {};
}

std::string libstdcxx_hint(std::string_view output) {
  for (const std::string_view version : {"GLIBCXX_3.", "CXXABI_1."}) {
    if (has_line_with(output, {version, "not found"}) || has_line_with(output, {version, "undefined reference"})) {
      return fmt::format("The libstdc++ that was found is older than the code needs. {}", old_libstdcxx_fix);
    }
  }
  return {};
}

}  // namespace

std::string hint_for(std::string_view output) {
  for (const auto recognise : {host_compiler_hint, cuda_hint, libstdcxx_hint}) {
    if (std::string hint = recognise(output); !hint.empty()) return hint;
  }
  return {};
}

std::string with_hint(std::string_view output, std::string_view hint) {
  if (hint.empty() || contains(output, hint)) return std::string(output);
  return fmt::format("{}{}hint: {}\n", output, output.ends_with('\n') ? "" : "\n", hint);
}

}  // namespace fatwood
