"""A package of operators in 25 files: many small families of kernels, a large one, and a binding."""

from pathlib import Path

import template_workload as large

FILES = 23

_OPERATOR = """#include "common.cuh"

template <class T, int Vector, int Activation>
__global__ void forward_@_kernel(const T* __restrict__ x, const T* __restrict__ gate, T* __restrict__ out, int count) {
  const int start = (blockIdx.x * blockDim.x + threadIdx.x) * Vector;
#pragma unroll
  for (int i = start; i < start + Vector; ++i) {
    if (i < count) out[i] = static_cast<T>(activate<Activation>(static_cast<float>(x[i]) + @.0f) * float(gate[i]));
  }
}

template <class T>
__global__ void sum_@_kernel(const T* __restrict__ x, float* __restrict__ out, int count) {
  float sum = 0;
  for (int i = threadIdx.x; i < count; i += 32) sum += 1.0f * static_cast<float>(x[i]);
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0u, sum, lanes);
  if (threadIdx.x == 0) *out = sum;
}

at::Tensor forward_@(at::Tensor x, at::Tensor gate, int64_t activation) {
  TORCH_CHECK(x.is_cuda() && x.sizes() == gate.sizes(), "the shapes differ: ", x.sizes(), " and ", gate.sizes());
  auto out = at::empty_like(x);
  const int count = x.numel();
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "forward_@", [&] {
    with_constant<3>(activation, [&](auto chosen) {
      const auto kernel = count % 4 == 0 ? forward_@_kernel<scalar_t, 4, decltype(chosen)::value>
                                         : forward_@_kernel<scalar_t, 1, decltype(chosen)::value>;
      kernel<<<(count + 255) / 256, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(
          x.data_ptr<scalar_t>(), gate.data_ptr<scalar_t>(), out.data_ptr<scalar_t>(), count);
    });
  });
  return out;
}

at::Tensor sum_@(at::Tensor x) {
  auto out = at::empty({}, x.options().dtype(at::kFloat));
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "sum_@", [&] {
    sum_@_kernel<<<1, 32>>>(x.data_ptr<scalar_t>(), out.data_ptr<float>(), x.numel());
  });
  return out;
}
"""

_COMMON = """#pragma once
#include <ATen/ATen.h>
#include <c10/cuda/CUDAStream.h>

template <int Activation>
__device__ __forceinline__ float activate(float x) {
  if constexpr (Activation == 1) return x / (1.0f + expf(-x));
  if constexpr (Activation == 2) return 0.5f * x * (1.0f + erff(x * 0.70710678f));
  return fmaxf(x, 0.0f);
}

template <int Count, class Use>
void with_constant(int64_t value, const Use& use) {
  if (value == Count - 1) return use(std::integral_constant<int, Count - 1>());
  if constexpr (Count > 1) with_constant<Count - 1>(value, use);
}
"""


def write_project(folder: Path, files: int, edits: tuple[int, int]) -> list[str]:
    """Returns the sources. An edit above 0 changes one kernel: the first in a small file, the second in the large."""
    texts = {f"operator_{number}.cu": _OPERATOR.replace("@", str(number)) for number in range(files)}
    texts["operator_0.cu"] = texts["operator_0.cu"].replace("1.0f * static", f"{1 + edits[0]}.0f * static")
    texts["linear.cu"] = "#include <torch/types.h>\n" + large.SOURCE.replace("*= 3.0f", f"*= {3 + edits[1]}.0f")
    declared = "at::Tensor forward_@(at::Tensor, at::Tensor, int64_t);\nat::Tensor sum_@(at::Tensor);\n"
    defined = '  m.def("forward_@", &forward_@);\n  m.def("sum_@", &sum_@);\n'
    declarations, definitions = (
        "".join(text.replace("@", str(n)) for n in range(files)) for text in (declared, defined)
    )
    declarations += large.DECLARATIONS
    definitions += "".join(f'  m.def("{name}", &{name});\n' for name in large.FUNCTIONS)
    module = f"PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{\n{definitions}}}\n"
    texts["binding.cpp"] = f"#include <torch/extension.h>\n{declarations}{module}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {**texts, "common.cuh": _COMMON}.items():
        (folder / name).write_text(text)
    return [str(folder / name) for name in texts]
