#pragma once

#include <string>

#include "frontend/kernel_repo/request.h"
#include "frontend/skeleton.h"

namespace fatwood::kernels {

inline constexpr std::string_view general_table = "[general]\nname = \"my-op\"\nbackends = [\"cpu\", \"cuda\"]\n";

// A kernel repo of empty files, beside a skeleton of torch and CUDA 13.0.
class Repo : public Skeleton {
 protected:
  Repo() {
    caller.environment["CUDA_HOME"] = write_toolkit("cuda");
    caller.torch.release = {2, 11};
    write("cuda/include/cuda_runtime_api.h", "#define CUDART_VERSION  13000\n");
    for (const char* file : {"bind.cpp", "bind.h", "a.cu", "b.cu", "c.cpp"}) write(std::string("repo/") + file);
    gpus = {{9, 0}};
  }

  Manifest read(std::string_view text) {
    write("repo/build.toml", text);
    return read_manifest(job.repo, caller.warn);
  }

  // `tables` continues [torch].
  KernelRequest plan(const std::string& tables, const std::string& backend = "cuda") {
    const Manifest manifest = read(std::string(general_table) + "[torch]\nsrc = [\"bind.cpp\", \"bind.h\"]\n" + tables);
    return make_kernel_request(manifest, backend, job, caller, Prober(Store(at("store")), Cancellation()));
  }

  Job job{.repo = at("repo"), .build_root = at("out")};
};

}  // namespace fatwood::kernels
