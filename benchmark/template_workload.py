"""A file as kernel libraries write them: one template, instantiated for every type, tile and option."""

from typing import Any

DECLARATIONS = """
torch::Tensor linear(torch::Tensor x, torch::Tensor weight, torch::Tensor bias, int64_t tile, int64_t activation);
torch::Tensor rescale(torch::Tensor x);
"""
FUNCTIONS = ["linear", "rescale"]

SOURCE = """
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAException.h>

template <int Activation>
__device__ __forceinline__ float activate(float x) {
  if constexpr (Activation == 1) return fmaxf(x, 0.0f);
  if constexpr (Activation == 2) return x / (1.0f + expf(-x));
  if constexpr (Activation == 3) return 0.5f * x * (1.0f + erff(x * 0.70710678f));
  return x;
}

// A block of 16 x 16 threads computes a tile of the product, and each thread Rows x Columns of it.
template <class T, int Rows, int Columns, int Activation, bool Transposed, bool HasBias>
__global__ void __launch_bounds__(256) linear_kernel(const T* __restrict__ x, const T* __restrict__ weight,
                                                     const T* __restrict__ bias, T* __restrict__ out,
                                                     int m, int n, int k) {
  constexpr int depth = 16;
  __shared__ float left[depth][16 * Rows + 1];
  __shared__ float right[depth][16 * Columns + 1];
  const int row = blockIdx.y * 16 * Rows + threadIdx.y * Rows;
  const int column = blockIdx.x * 16 * Columns + threadIdx.x * Columns;
  float sums[Rows][Columns] = {};
  for (int start = 0; start < k; start += depth) {
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
      const int r = row + i, d = start + threadIdx.x;
      left[threadIdx.x][threadIdx.y * Rows + i] = r < m && d < k ? static_cast<float>(x[r * k + d]) : 0.0f;
    }
#pragma unroll
    for (int j = 0; j < Columns; ++j) {
      const int c = column + j, d = start + threadIdx.y;
      const int at = Transposed ? c * k + d : d * n + c;
      right[threadIdx.y][threadIdx.x * Columns + j] = c < n && d < k ? static_cast<float>(weight[at]) : 0.0f;
    }
    __syncthreads();
#pragma unroll
    for (int d = 0; d < depth; ++d) {
#pragma unroll
      for (int i = 0; i < Rows; ++i) {
#pragma unroll
        for (int j = 0; j < Columns; ++j) {
          sums[i][j] += left[d][threadIdx.y * Rows + i] * right[d][threadIdx.x * Columns + j];
        }
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < Rows; ++i) {
#pragma unroll
    for (int j = 0; j < Columns; ++j) {
      if (row + i >= m || column + j >= n) continue;
      const float sum = sums[i][j] + (HasBias ? static_cast<float>(bias[column + j]) : 0.0f);
      out[(row + i) * n + column + j] = static_cast<T>(1.0f * activate<Activation>(sum));
    }
  }
}

__global__ void rescale_kernel(float* x, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) x[i] *= 3.0f;
}

template <int Count, class Use>
void with_constant(int64_t value, const Use& use) {
  if (value == Count - 1) return use(std::integral_constant<int, Count - 1>());
  if constexpr (Count > 1) with_constant<Count - 1>(value, use);
}

template <class T, int Tile, int Activation, int Options>
void launch(const torch::Tensor& x, const torch::Tensor& weight, const torch::Tensor& bias, torch::Tensor& out) {
  constexpr int rows = Tile % 2 == 0 ? 4 : 8, columns = Tile < 2 ? 4 : 8;
  const int m = out.size(0), n = out.size(1);
  const dim3 grid((n + 16 * columns - 1) / (16 * columns), (m + 16 * rows - 1) / (16 * rows));
  linear_kernel<T, rows, columns, Activation, Options / 2, Options % 2>
      <<<grid, dim3(16, 16), 0, at::cuda::getCurrentCUDAStream()>>>(
          x.data_ptr<T>(), weight.data_ptr<T>(), bias.data_ptr<T>(), out.data_ptr<T>(), m, n, x.size(1));
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}

template <class T>
void dispatch(const torch::Tensor& x, const torch::Tensor& weight, const torch::Tensor& bias, torch::Tensor& out,
              int64_t tile, int64_t activation) {
  with_constant<4>(tile, [&](auto t) {
    with_constant<4>(activation, [&](auto a) {
      with_constant<4>(2 * !weight.is_contiguous() + (bias.numel() > 0), [&](auto options) {
        launch<T, decltype(t)::value, decltype(a)::value, decltype(options)::value>(x, weight, bias, out);
      });
    });
  });
}

torch::Tensor linear(torch::Tensor x, torch::Tensor weight, torch::Tensor bias, int64_t tile, int64_t activation) {
  TORCH_CHECK(x.is_cuda() && x.is_contiguous(), "x must be on the GPU, and contiguous");
  auto out = torch::empty({x.size(0), weight.size(1)}, x.options());
  if (x.scalar_type() == torch::kFloat) dispatch<float>(x, weight, bias, out, tile, activation);
  if (x.scalar_type() == torch::kHalf) dispatch<at::Half>(x, weight, bias, out, tile, activation);
  if (x.scalar_type() == torch::kBFloat16) dispatch<at::BFloat16>(x, weight, bias, out, tile, activation);
  return out;
}

torch::Tensor rescale(torch::Tensor x) {
  auto out = x.clone();
  rescale_kernel<<<(x.numel() + 255) / 256, 256, 0, at::cuda::getCurrentCUDAStream()>>>(out.data_ptr<float>(),
                                                                                        x.numel());
  return out;
}
"""

# Each is made on top of those before it.
EDITS = {
    "kernel": ("x[i] *= 3.0f", "x[i] *= 5.0f"),
    "host": ("x.is_cuda() && x.is_contiguous()", "x.is_cuda() && x.dim() == 2 && x.is_contiguous()"),
    "template": ("1.0f * activate", "2.0f * activate"),
}


def source_after(edits: list[str]) -> str:
    source = SOURCE
    for edit in edits:
        source = source.replace(*EDITS[edit])
    return source


def check(torch: Any, module: Any, edits: list[str], every_kernel: bool) -> None:
    """Raises unless the module computes what torch does."""
    functional = torch.nn.functional
    activations = [torch.clone, torch.relu, functional.silu, functional.gelu]
    x, weight, bias = torch.randn(200, 70), torch.randn(70, 150), torch.randn(150)
    for kernel in range(192) if every_kernel else [63]:
        dtype = [torch.float32, torch.float16, torch.bfloat16][kernel // 64]
        tile, activation, transposed, has_bias = kernel // 16 % 4, kernel // 4 % 4, kernel // 2 % 2, kernel % 2
        given = [
            one.to(dtype) for one in (x, weight.t().contiguous().t() if transposed else weight, bias[: 150 * has_bias])
        ]
        expected = activations[activation](given[0].float() @ given[1].float() + (given[2] if has_bias else 0))
        result = module.linear(*(one.cuda() for one in given), tile, activation).cpu().float()
        torch.testing.assert_close(result, expected * (2 if "template" in edits else 1), rtol=2e-2, atol=1e-2)
    if every_kernel:
        torch.testing.assert_close(module.rescale(x.cuda()).cpu(), x * (5 if "kernel" in edits else 3))
