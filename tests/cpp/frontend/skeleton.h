#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "frontend/torch/request.h"

namespace fatwood {

// A torch and CUDA toolkits made of empty files, so that no test depends on what this machine has.
class Skeleton : public testing::Test {
 protected:
  Skeleton() {
    write("site/torch/include/pybind11/pybind11.h");
    write("site/torch/include/ATen/ATen.h", "#if __cplusplus < 201703L\n");
    caller.torch = {.package = at("site/torch"),
                    .cuda_version = "13.0",
                    .python_headers = at("python/include"),
                    .python_prefix = at("python")};
    caller.environment = {{"PATH", at("bin")}};
    caller.visible_gpus = [this] { return gpus; };
    caller.warn = [this](std::string_view text) { warnings.emplace_back(text); };
    call = {.name = "ext", .build_directory = at("out")};
  }

  [[nodiscard]] std::string at(std::string_view path) const { return folder.path() / path; }

  std::string write(std::string_view path, std::string_view text = "") const {
    make_folders(fs::path(at(path)).parent_path());
    write_file_atomically(at(path), text, true);
    return at(path);
  }

  std::string write_toolkit(const std::string& home) const {
    for (const char* file : {"/bin/nvcc", "/include/cuda_runtime.h", "/lib64/libcudart.so"}) write(home + file);
    return at(home);
  }

  TemporaryFolder folder;
  Caller caller;
  TorchCall call;
  std::vector<Capability> gpus;
  std::vector<std::string> warnings;
};

template <typename Exception = Error, typename... Parts>
auto throws_mentioning(const Parts&... parts) {
  return testing::ThrowsMessage<Exception>(testing::AllOf(testing::HasSubstr(parts)..., testing::_));
}

}  // namespace fatwood
