"""Any number of different small kernels, in the manner of generated ones, each with what it should compute."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# An expression of the floats x and y in CUDA, and of the tensors x and y in torch.
OPERATIONS: list[tuple[str, Callable[[Any, Any], Any]]] = [
    ("fmaxf(x, 0.0f) + y", lambda x, y: x.relu() + y),
    ("x / (1.0f + expf(-y))", lambda x, y: x * y.sigmoid()),
    ("tanhf(x) * y", lambda x, y: x.tanh() * y),
    ("sqrtf(x * x + y * y)", lambda x, y: x.hypot(y)),
    ("fminf(x, y)", lambda x, y: x.minimum(y)),
    ("sinf(x) - cosf(y)", lambda x, y: x.sin() - y.cos()),
]
# Parameters after the two tensors, so that the bindings have several signatures, and values for them.
PARAMETERS: list[dict[str, Any]] = [
    {},
    {"double a": 0.5},
    {"int64_t a": 3},
    {"float a": 1.5, "float b": 2.0},
    {"int a": 2, "bool b": True},
]

SOURCE = """#include <torch/extension.h>
#include <cuda_runtime.h>

__global__ void {name}_kernel(const float* xs, const float* ys, float* out, float scale, int count) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float x = xs[i], y = ys[i];
  out[i] = scale * ({expression}) + {offset}f;
}}

{signature} {{
  TORCH_CHECK(x.is_cuda() && y.is_cuda(), "{name} needs tensors on the GPU");
  auto out = torch::{allocation}(x);
  const int count = x.numel();
  {name}_kernel<<<(count + {block} - 1) / {block}, {block}>>>(
      x.data_ptr<float>(), y.data_ptr<float>(), out.data_ptr<float>(), {scale}, count);
  return out;
}}
"""


@dataclass(frozen=True)
class Kernel:
    """No two have the same name, function name, kernel or launcher."""

    number: int

    @property
    def name(self) -> str:
        return f"fused{self.number}"

    @property
    def parameters(self) -> dict[str, Any]:
        return PARAMETERS[self.number % len(PARAMETERS)]

    def request(self) -> dict[str, Any]:
        choose = random.Random(self.number).choice
        parameters = ", ".join(["torch::Tensor x", "torch::Tensor y", *self.parameters])
        signature = f"torch::Tensor {self.name}_cuda({parameters})"
        source = SOURCE.format(
            name=self.name,
            signature=signature,
            expression=OPERATIONS[self.number % len(OPERATIONS)][0],
            offset=float(self.number),
            allocation=choose(["empty_like", "zeros_like"]),
            block=choose([128, 256, 512]),
            scale=" + ".join(["1", *(parameter.split()[1] for parameter in self.parameters)]),
        )
        functions = [f"{self.name}_cuda"]
        return {"name": self.name, "cpp_sources": signature + ";", "cuda_sources": source, "functions": functions}

    def check(self, torch: Any, module: Any) -> None:
        function = getattr(module, f"{self.name}_cuda")
        if torch.cuda.is_available():
            x, y = torch.randn(2, 1000, device="cuda")
            values = self.parameters.values()
            wanted = (1 + sum(values)) * OPERATIONS[self.number % len(OPERATIONS)][1](x, y) + self.number
            torch.testing.assert_close(function(x, y, *values), wanted, atol=1e-3, rtol=1e-4)
            return
        try:
            function(torch.ones(1), torch.ones(1), *self.parameters.values())
        except RuntimeError as error:
            if f"{self.name} needs" in str(error):
                return
        raise AssertionError(f"{self.name} does not have its own host code")
