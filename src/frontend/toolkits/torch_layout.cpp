#include "frontend/toolkits/torch_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "frontend/input/flags.h"
#include "frontend/input/release.h"

namespace fatwood::frontend {

TorchLayout find_layout(const TorchInstall& torch) {
  // Earlier ones are built as C++14.
  if (torch.release != Release() && torch.release < Release(2, 0)) {
    throw Error(
        ErrorKind::missing_tool,
        fmt::format("fatwood needs torch 2.0 or later, and this is {}. Upgrade torch, or set FATWOOD_DISABLE=1.",
                    to_string(torch.release)));
  }
  constexpr std::string_view api = "torch/csrc/api/include";
  const fs::path own = torch.package / "include";
  TorchLayout layout{{own, own / api}, {torch.package / "lib"}};
  // conda's torch shares the environment's folders with its pybind11.
  if (const fs::path shared = torch.python_prefix / "include"; !identify(own / "pybind11") && identify(shared / api)) {
    layout.headers.insert(layout.headers.end(), {shared, shared / api});
    layout.libraries.push_back(torch.python_prefix / "lib");
  }
  // Which standard is torch's default goes by its release; which it refuses, by the check in its headers.
  layout.needs_cxx20 = std::ranges::any_of(layout.headers, [](const fs::path& folder) {
    return contains(try_read_file(folder / "ATen/ATen.h").value_or(""), "__cplusplus < 202002L");
  });
  layout.standard_flag = layout.needs_cxx20 || torch.release >= std::pair(2, 12) ? "-std=c++20" : "-std=c++17";
  if (torch.windows) return layout;
  if (!torch.cxx11_abi || (torch.release != Release() && torch.release < Release(2, 8))) {
    layout.abi_flags = {fmt::format("-D_GLIBCXX_USE_CXX11_ABI={:d}", torch.cxx11_abi)};
  }
  for (const auto& [name, value] : torch.pybind11_abi)
    layout.pybind11_flags.push_back(fmt::format("-D{}=\"{}\"", name, value));
  return layout;
}

void replace_refused_standard(Request& request, const std::function<void(std::string_view)>& warn) {
  bool replaced = false;
  for (Source& source : request.sources) replaced = raise_cxx17_to_cxx20(source.flags) || replaced;
  if (replaced) {
    warn(fmt::format("The extension '{}' asks for -std=c++17, which this torch refuses; using -std=c++20.",
                     request.name));
  }
}

}  // namespace fatwood::frontend
