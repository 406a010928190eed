"""An extension with enough device code to be split, and with all that kernels can share. It needs no torch header."""

import torch

import fatwood

HAS_GPU = torch.cuda.is_available()
SIZES = 6

# Where there is no GPU, launches fail and answer() gives -1.
MODULE = """#include <Python.h>
#include <exception>
long run(int which);
static PyObject* answer(PyObject*, PyObject* argument) {
  const int which = PyLong_AsLong(argument);
  PyThreadState* state = PyEval_SaveThread();
  try {
    const long result = run(which);
    PyEval_RestoreThread(state);
    return PyLong_FromLong(result);
  } catch (const std::exception& error) {
    PyEval_RestoreThread(state);
    return PyErr_Format(PyExc_RuntimeError, "%s", error.what());
  }
}
static PyMethodDef functions[] = {{"answer", answer, METH_O, ""}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "any", "", 0, functions};
#define INITIALISER_OF(name) PyInit_##name
#define INITIALISER(name) INITIALISER_OF(name)
PyMODINIT_FUNC INITIALISER(TORCH_EXTENSION_NAME)() { return PyModuleDef_Init(&module); }
"""

# Its assert is as in glibc 2.38 and later.
SOURCE = """#include <cassert>
#undef assert
#define assert(x) ((x) ? void(0) : __assert_fail(#x, __builtin_FILE(), __builtin_LINE(), __PRETTY_FUNCTION__))
#define TIMES4(x) x x x x
#define WORK TIMES4(TIMES4(TIMES4(if (*out < -1) *out = (*out + 3) * 5 - 1;)))
static __device__ int twice(int x) { return 2 * x; }
__device__ int gather(int x) { __shared__ int cell[5]; cell[threadIdx.x] = x; __syncthreads(); return cell[0]; }
template <int N> __global__ void sized(int* out) { __shared__ char own[N]; own[*out] = N; *out = gather(own[0]); WORK }
template <class T> __global__ void unused(T* out) { *out = 0; }
__global__ void doubling(int* out) { assert(out); *out = twice(50); }
namespace {
__global__ void dynamic(int* out) { extern __shared__ __align__(256) int all[]; all[*out] = 101; *out = *all; }
}

__constant__ int setting;
__device__ int kept(bool writes) { static int value = 5; if (writes) value = setting; return value; }
__global__ void writer() { kept(true); }
__global__ void reader(int* out) { *out = kept(false); }

struct Shape { __device__ virtual int sides() const { return 0; } };
struct Polygon : Shape { __device__ int sides() const override { return 103; } };
__global__ void maker(Shape** shape) { *shape = new Polygon; }
__global__ void asker(Shape** shape, int* out) { *out = (*shape)->sides(); }

__noinline__ __device__ int power(int x, int times) { int all = 1; while (times--) all *= x; return all; }
template <int N> __global__ void raising(int* out) { *out = power(*out + 2, N); WORK }

template <class Function> __global__ void apply(Function function, int* out) { *out = function(); }

template <int N> void launch_sized(int which, int* out) {
  if (which == N) sized<N><<<1, 1>>>(out);
  if constexpr (N > 1) launch_sized<N - 1>(which, out);
}
void launch_lambda(int which, int* out) { apply<<<1, 1>>>([=] __device__ { return which; }, out); }
long run(int which) {
  int* out = nullptr;
  cudaMalloc(&out, 16);
  cudaMemset(out, 0, 16);
  Shape** shape = reinterpret_cast<Shape**>(out) + 1;
  launch_sized<6>(which, out);
  if (which == 100) doubling<<<1, 1>>>(out);
  if (which == 101) {
    cudaFuncSetAttribute(dynamic, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
    dynamic<<<1, 1, 60000>>>(out);
  }
  if (which == 102) cudaMemcpyToSymbol(setting, &which, 4), writer<<<1, 1>>>(), reader<<<1, 1>>>(out);
  if (which == 103) maker<<<1, 1>>>(shape), asker<<<1, 1>>>(shape, out);
  if (which == 104) launch_lambda(which, out);
  if (which == 128) raising<7><<<1, 1>>>(out);
  if (which == 256) raising<8><<<1, 1>>>(out);
  int result = -1;
  return cudaGetLastError() || cudaMemcpy(&result, out, 4, cudaMemcpyDeviceToHost) ? -1 : result;
}
"""
ANSWERS = [*range(1, SIZES + 1), 100, 101, 102, 103, 104, 128, 256]
KERNELS = SIZES + 9


def load(name, source=SOURCE, flags=(), **options):
    flags = ["--extended-lambda", *flags]
    return fatwood.load_inline(name, MODULE, source, extra_cuda_cflags=flags, no_implicit_headers=True, **options)


def edited(old, new, source=SOURCE):
    assert source.count(old) == 1
    return source.replace(old, new)


def assert_answers(module, answers=ANSWERS):
    assert [module.answer(which) for which in answers] == [which if HAS_GPU else -1 for which in answers]


def compiled(report):
    """The kernels that were not reused, by their mangled names."""
    return sorted(kernel["symbol"] for kernel in report["units"][-1]["kernels"] if not kernel["reused"])


def ran(report):
    """The first words of the steps that ran for the CUDA file."""
    return {step["name"].split()[0] for step in report["units"][-1]["steps"] if not step["cached"]}
