#include "slicer/usual/usual_code.h"

namespace fatwood::slicer {

// Each name lets more files share one slice, and makes that larger. Macros are written out.
std::string_view usual_code() {
  return R"(
inline torch::Tensor __fatwood_usual_code(torch::Tensor x, const at::Tensor& y, c10::optional<torch::Tensor> maybe,
    torch::optional<at::Tensor> other, std::optional<at::Tensor> third, std::vector<int64_t> shape,
    std::vector<torch::Tensor> list, torch::IntArrayRef sizes, at::IntArrayRef strides, c10::IntArrayRef steps,
    std::string text, int32_t a, int64_t b, uint32_t c, uint64_t d, size_t e, int8_t f, uint8_t g, int16_t h,
    uint16_t i, uintptr_t j, std::size_t k, at::Half half, at::BFloat16 brain, torch::Half, torch::BFloat16) {
  x.size(0); x.sizes(); x.sizes()[0]; x.sizes().vec(); x.sizes().size(); x.stride(0); x.strides(); x.numel(); x.dim();
  x.ndimension(); x.element_size(); x.defined(); x.is_cuda(); x.is_cpu(); x.is_contiguous(); x.get_device();
  x.device().is_cuda(); x.device().is_cpu(); x.device().index(); x.device().type(); x.type().is_cuda();
  x.scalar_type(); x.dtype(); x.options().dtype(x.dtype()).device(x.device()).dtype(torch::kFloat);
  x.data_ptr(); x.data_ptr<float>(); x.const_data_ptr<float>(); x.mutable_data_ptr<float>(); x.data<float>();
  x.item<float>(); x.item(); x.contiguous(); x.clone(); x.view({1, 2}); x.view(shape); x.reshape({1, 2}); x.t();
  x.transpose(0, 1); x.permute({1, 0}); x.squeeze(); x.squeeze(0); x.unsqueeze(0); x.expand({1, 2}); x.flatten();
  x.slice(0, 1, 2); x.select(0, 1); x.to(torch::kFloat); x.to(x.device()); x.cuda(); x.cpu(); x.copy_(y); x.zero_();
  x.fill_(0); x.sum(); x.sum(0); x.mean(); x.mean({0}, true); x.add_(y); x.mul_(y); x = x + y - x * y / 2; x += y;
  x = x[0]; a = (a / b % c << d >> e & f | g) < -a > b <= c >= d && !a || ++a || a--; a -= b; a *= b; a /= b;
  x.sizes() == y.sizes(); x.dtype() == y.dtype(); x.dtype() != torch::kFloat; x.device() == y.device();
  x = torch::empty({1, 2}, x.options()); torch::empty(shape); torch::zeros({1, 2}, x.options()); torch::zeros(shape);
  torch::ones({1, 2}, x.options()); torch::full({1, 2}, 0, x.options()); torch::empty_like(x); torch::zeros_like(x);
  torch::ones_like(x); torch::empty_like(x, x.options()); torch::zeros_like(x, x.options()); torch::Tensor();
  at::empty({1, 2}, x.options()); at::zeros({1, 2}, x.options()); at::empty_like(x); at::zeros_like(x);
  torch::matmul(x, y); torch::mm(x, y); torch::sqrt(x); torch::conv2d(x, y);
  torch::TensorOptions().dtype(torch::kFloat32).device(torch::kCUDA, 0); at::TensorOptions().device(at::kCUDA);
  torch::dtype(torch::kFloat32).device(torch::kCPU); torch::device(torch::kCUDA); torch::Device(torch::kCUDA);
  torch::kFloat16; torch::kHalf; torch::kBFloat16; torch::kFloat64; torch::kDouble; torch::kInt32; torch::kInt;
  torch::kInt64; torch::kLong; torch::kInt8; torch::kUInt8; torch::kBool; torch::ScalarType::Float;
  at::ScalarType::Half; at::ScalarType::BFloat16; at::ScalarType::Float; at::ScalarType::Double; at::ScalarType::Int;
  at::ScalarType::Long; c10::ScalarType::Float; c10::nullopt; std::nullopt;
  maybe.has_value(); maybe.value(); maybe->data_ptr(); *maybe; maybe.value_or(x);
  shape.size(); shape.empty(); shape[0] = shape.back(); shape.push_back(1); shape.erase(shape.begin() + 1);
  shape.end(); shape.data(); std::vector<int64_t>(1, 2); std::vector<int64_t>(sizes.begin(), sizes.end());
  list = {x, y}; std::tuple<torch::Tensor, torch::Tensor> two = std::make_tuple(x, y); std::get<0>(two);
  std::min(a, a); std::max(a, a); min(a, a); max(a, a); std::swap(a, a); std::sqrt(1.0); sqrt(1.0); sqrtf(1);
  std::ceil(1.0); ceil(1.0); std::floor(1.0); std::abs(a); std::exp(1.0); std::pow(1.0, 2); printf("");
  std::numeric_limits<float>::infinity(); std::numeric_limits<float>::lowest(); std::numeric_limits<int>::max();
  throw std::runtime_error(std::string("") + text + std::to_string(a)); throw std::invalid_argument("");
  __assert_fail("", "", 0, "");

  ::c10::detail::torchCheckFail(__func__, "", 0, ::c10::detail::torchCheckMsgImpl("", "", a, x.sizes(), text));
  ::c10::detail::torchCheckFail(__func__, "", 0, ::c10::detail::torchCheckMsgImpl("", ""));
  ::c10::detail::torchCheckMsgImpl(""); ::c10::detail::torchInternalAssertFail(__func__, "", 0, "", c10::str());
  ::c10::detail::deprecated_AT_ERROR(); ::c10::detail::deprecated_AT_ASSERTM(); ::c10::str(""); ::c10::str(a, b);
  throw ::c10::NotImplementedError({__func__, "", 0}, ::c10::str(torch::headeronly::toString(x.scalar_type())));
  torch::headeronly::ScalarType type = ::detail::scalar_type(x.scalar_type()); ::detail::scalar_type(x.type());
  at::should_include_kernel_dtype("", type); toString(type);
  torch::headeronly::impl::ScalarTypeToCPPTypeT<at::ScalarType::Float> number;
  c10::impl::ScalarTypeToCPPTypeT<at::ScalarType::Float> older; c10::complex<float> imaginary;

  dim3 grid(1, 2, 3); grid.x; grid.y; grid.z; cudaStream_t stream = at::cuda::getCurrentCUDAStream();
  c10::cuda::getCurrentCUDAStream().stream(); cudaGetErrorString(cudaGetLastError()); cudaDeviceSynchronize();
  cudaMalloc(&x, 0); cudaFree(0); cudaMemset(0, 0, 0); cudaMemcpy(0, 0, 0, cudaMemcpyDeviceToHost); float4 four;
  cublasHandle_t handle; cublasCreate_v2(&handle); cublasSgemm_v2(handle, CUBLAS_OP_N); cublasDestroy_v2(handle);
  cudaMemsetAsync(0, 0, 0, stream); cudaMemcpyAsync(0, 0, 0, cudaMemcpyHostToDevice, stream);
  const at::cuda::OptionalCUDAGuard guard(device_of(x)); at::device_of(x);
  c10::cuda::CUDAGuard(x.device()); c10::cuda::CUDAErrorLogCapture log;
  c10::cuda::c10_cuda_check_implementation(0, "", __func__, 0, true);
  return {x, y};
}

inline PyObject* __fatwood_usual_binding(PyObject* pointer, ::pybind11::module_& m) {
  std::strncmp(Py_GetVersion(), "", std::strlen("")); PyErr_Format(PyExc_ImportError, "");
  pybind11::detail::get_num_interpreters_seen() += 1; pybind11::detail::get_internals_pp_manager().unref();
  pybind11::detail::get_internals(); pybind11::detail::ensure_internals();
  static ::pybind11::detail::slots_array slots = ::pybind11::detail::init_slots(&pointer);
  static PyModuleDef definition{{{1, nullptr}}, slots.data()};
  static ::pybind11::module_::module_def older; ::pybind11::module_::create_extension_module("", nullptr, &older);
  try {
    auto own = pybind11::reinterpret_borrow<::pybind11::module_>(pointer);
    if (!pybind11::detail::get_cached_module(own.attr("").attr(""))) pybind11::detail::cache_completed_module(own);
  } catch (pybind11::error_already_set& error) {
    pybind11::raise_from(error, PyExc_ImportError, "");
  } catch (const std::exception& error) {
    ::pybind11::set_error(PyExc_ImportError, error.what());
  }
  torch::Tensor x; std::vector<torch::Tensor> list; std::optional<torch::Tensor> maybe; std::string text;
  std::tuple<torch::Tensor, torch::Tensor> two; at::IntArrayRef sizes;
  m.def("", torch::wrap_pybind_function(__fatwood_usual_code), ""); m.def("", &__fatwood_usual_code);
  m.def("", &__fatwood_usual_code, "", py::arg(""), pybind11::arg("") = 1, py::arg("") = py::none()); m.doc() = "";
  m.ptr();
  return PyModuleDef_Init(&definition);
}
)";
}

}  // namespace fatwood::slicer
