"""Builds x / (1 + |x|) as an extension, for the GPU if there is one, and checks it against torch's own."""

import time

import torch

import fatwood

DECLARATION = "torch::Tensor softsign(torch::Tensor x);"

FOR_CPU = """
torch::Tensor softsign(torch::Tensor x) {
  auto y = x.contiguous().clone();
  float* values = y.data_ptr<float>();
  for (int64_t i = 0; i < y.numel(); ++i) values[i] /= 1 + std::abs(values[i]);
  return y;
}
"""

FOR_GPU = """
#include <c10/cuda/CUDAStream.h>

__global__ void softsign_kernel(float* values, int64_t count) {
  const int64_t i = blockIdx.x * int64_t{blockDim.x} + threadIdx.x;
  if (i < count) values[i] /= 1 + fabsf(values[i]);
}

torch::Tensor softsign(torch::Tensor x) {
  auto y = x.contiguous().clone();
  const auto stream = c10::cuda::getCurrentCUDAStream();
  softsign_kernel<<<y.numel() / 256 + 1, 256, 0, stream>>>(y.data_ptr<float>(), y.numel());
  return y;
}
"""


def main() -> None:
    x = torch.linspace(-3, 3, 7, device="cuda" if torch.cuda.is_available() else "cpu")

    start = time.perf_counter()
    if x.is_cuda:
        module = fatwood.load_inline("softsign_cuda", DECLARATION, FOR_GPU, functions=["softsign"])
    else:
        module = fatwood.load_inline("softsign_cpu", FOR_CPU, functions=["softsign"])
    print(f"Loaded {module.__name__} in {time.perf_counter() - start:.3f} s")

    y = module.softsign(x)
    torch.testing.assert_close(y, torch.nn.functional.softsign(x))
    print(f"softsign({x}) = {y}")


if __name__ == "__main__":
    main()
