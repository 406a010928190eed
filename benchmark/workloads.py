"""The extensions that the benchmark builds, and how to tell that each came out right."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

HEADERS = "#include <torch/extension.h>\n#include <ATen/cuda/CUDAContext.h>\n"


@dataclass(frozen=True)
class Workload:
    name: str
    cpp: str = ""
    cuda: str = ""
    functions: tuple[str, ...] = ()
    # Takes torch and the module, and raises unless the module computes what torch does.
    check: Callable[[Any, Any], None] = field(kw_only=True)
    # Names and texts. With these the workload is a project, for `load` or for setup.py.
    files: dict[str, str] = field(default_factory=dict)

    @property
    def uses_cuda(self) -> bool:
        return bool(self.cuda) or any(name.endswith(".cu") for name in self.files)


ROW_SUMS_KERNEL = """
__global__ void row_sums_kernel(const float* matrix, float* sums, int columns) {
  float sum = 0;
  for (int column = threadIdx.x; column < columns; column += 32) sum += matrix[blockIdx.x * columns + column];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
"""

ROW_SUMS_LAUNCHER = """
torch::Tensor row_sums(torch::Tensor matrix) {
  auto sums = torch::zeros({matrix.size(0)}, matrix.options());
  row_sums_kernel<<<matrix.size(0), 32, 0, at::cuda::getCurrentCUDAStream()>>>(
      matrix.data_ptr<float>(), sums.data_ptr<float>(), matrix.size(1));
  return sums;
}
"""

GATE_KERNEL = """
template <typename T>
__global__ void gate_kernel(const T* x, const T* gate, T* out, float scale, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = scale * float(x[i]) / (1.0f + expf(-float(gate[i])));
}
"""

GATE_LAUNCHER = """
torch::Tensor apply_gate(torch::Tensor x, torch::Tensor gate, double scale) {
  TORCH_CHECK(x.is_cuda() && gate.is_cuda(), "both tensors must be on the GPU");
  TORCH_CHECK(x.numel() == gate.numel(), "the gate has ", gate.numel(), " elements, and x has ", x.numel());
  auto out = torch::empty_like(x);
  const int count = x.numel();
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "apply_gate", [&] {
    gate_kernel<scalar_t><<<(count + 255) / 256, 256, 0, at::cuda::getCurrentCUDAStream()>>>(
        x.data_ptr<scalar_t>(), gate.data_ptr<scalar_t>(), out.data_ptr<scalar_t>(), scale, count);
  });
  return out;
}
"""

RUNNING_MAXIMUM = """
torch::Tensor running_maximum(torch::Tensor x, int64_t start) {
  TORCH_CHECK(x.dim() == 1, "x must be a vector");
  auto out = x.contiguous().clone();
  float* values = out.data_ptr<float>();
  for (int64_t i = start + 1; i < out.numel(); ++i) values[i] = std::max(values[i], values[i - 1]);
  return out;
}
"""

CLIPPED_TOTAL = """
double clipped_total(torch::Tensor x, double limit) { return x.clamp_max(limit).sum().item<double>(); }
"""


def check_row_sums(torch: Any, module: Any) -> None:
    matrix = torch.randn(64, 100, device="cuda")
    torch.testing.assert_close(module.row_sums(matrix), matrix.sum(1), atol=1e-4, rtol=1e-4)


def check_row_means(torch: Any, module: Any) -> None:
    matrix = torch.randn(64, 100, device="cuda")
    torch.testing.assert_close(module.row_sums(matrix), matrix.mean(1), atol=1e-4, rtol=1e-4)


def check_of_two(expected: float) -> Callable[[Any, Any], None]:
    return lambda torch, module: torch.testing.assert_close(module.f(torch.tensor(2.0)).item(), float(expected))


def check_gate(offset: float) -> Callable[[Any, Any], None]:
    def check(torch: Any, module: Any) -> None:
        x, gate = torch.randn(2, 10_000, device="cuda")
        torch.testing.assert_close(module.apply_gate(x, gate, 3), 3 * x / (offset + torch.exp(-gate)))

    return check


def check_running_maximum(torch: Any, module: Any) -> None:
    x = torch.randn(1000)
    torch.testing.assert_close(module.running_maximum(x, 0), x.cummax(0).values)


def check_clipped_total(torch: Any, module: Any) -> None:
    torch.testing.assert_close(module.clipped_total(torch.arange(5.0), 2), 7.0)


def check_project(torch: Any, module: Any) -> None:
    for check in check_gate(1), check_row_sums, check_running_maximum:
        check(torch, module)


def binding_file(*launchers: str) -> str:
    """Declares and exports the function that each text defines."""
    heads = [launcher.partition("{")[0].strip() for launcher in launchers]
    names = [head.partition("(")[0].split()[-1] for head in heads]
    declarations = "".join(f"{head};\n" for head in heads)
    exports = "".join(f'  m.def("{name}", &{name});\n' for name in names)
    return f"#include <torch/extension.h>\n{declarations}PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{\n{exports}}}\n"


GATE = Workload(
    "gate",
    "torch::Tensor apply_gate(torch::Tensor x, torch::Tensor gate, double scale);",
    HEADERS + GATE_KERNEL + GATE_LAUNCHER,
    ("apply_gate",),
    check=check_gate(1),
)
# An edit that adds a line, and so moves all that follows.
EDITED_GATE = GATE.cuda.replace("1.0f", "offset").replace("  if (i", "  const float offset = 2;\n  if (i")

WORKLOADS = {
    "gate": GATE,
    "gate-edited": replace(GATE, cuda=EDITED_GATE, check=check_gate(2)),
    # Loaded by a process that has just loaded the one above.
    "gate-edited-again": replace(GATE, cuda=GATE.cuda.replace("1.0f", "3.0f"), check=check_gate(3)),
    "package": Workload(
        "gate_package", check=check_gate(1), files={"gate.cu": GATE.cuda, "binding.cpp": binding_file(GATE_LAUNCHER)}
    ),
    "project": Workload(
        "project",
        check=check_project,
        files={
            "gate.cu": GATE.cuda,
            "row_sums.cu": HEADERS + ROW_SUMS_KERNEL + ROW_SUMS_LAUNCHER,
            "running_maximum.cpp": "#include <torch/extension.h>\n" + RUNNING_MAXIMUM,
            "binding.cpp": binding_file(GATE_LAUNCHER, ROW_SUMS_LAUNCHER, RUNNING_MAXIMUM),
        },
    ),
    # What the store has seen before: it shares no name or signature with the workload that is then timed.
    "row-sums": Workload(
        "row_sums",
        "torch::Tensor row_sums(torch::Tensor matrix);",
        HEADERS + ROW_SUMS_KERNEL + ROW_SUMS_LAUNCHER,
        ("row_sums",),
        check=check_row_sums,
    ),
    "row-means": Workload(
        "row_means",
        "torch::Tensor row_sums(const torch::Tensor& matrix);",
        HEADERS
        + ROW_SUMS_KERNEL
        + ROW_SUMS_LAUNCHER.replace("(torch::Tensor", "(const torch::Tensor&").replace(
            "return sums", "return sums / matrix.size(1)"
        ),
        ("row_sums",),
        check=check_row_means,
    ),
    "squares": Workload(
        "squares", "torch::Tensor f(torch::Tensor x) { return x * x; }", "", ("f",), check=check_of_two(4)
    ),
    "shifted": Workload(
        "shifted", "at::Tensor f(const at::Tensor& x) { return x + 1; }", "", ("f",), check=check_of_two(3)
    ),
    "running-maximum": Workload(
        "running_maximum", RUNNING_MAXIMUM, "", ("running_maximum",), check=check_running_maximum
    ),
    "clipped-total": Workload("clipped_total", CLIPPED_TOTAL, "", ("clipped_total",), check=check_clipped_total),
}
