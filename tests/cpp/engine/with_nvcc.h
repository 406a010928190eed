#pragma once

#include "base/lacks.h"
#include "engine/project.h"

namespace fatwood {

// The programs register their kernels and launch none, so they need no GPU.
class WithNvcc : public Project {
 protected:
  void SetUp() override {
    const auto nvcc = find_program("nvcc", request.environment);
    if (!nvcc) return lacks("nvcc is not on PATH");
    request.nvcc = {*nvcc};
    const fs::path home = fs::canonical(*nvcc).parent_path().parent_path();
    request.library_roots = {home};
    request.link_flags = {"-L" + (home / "lib64").native(),
                          "-L" + (home / "lib").native(),
                          "-lcudart_static",
                          "-ldl",
                          "-lrt",
                          "-lpthread"};
  }
};

}  // namespace fatwood
