#include "bindings/arguments.h"

#include "bindings/read_field.h"

namespace nb = nanobind;

namespace fatwood::bindings {
namespace {

InlineSources read_inline_sources(nb::handle object) {
  InlineSources sources;
  read(object, "cpp_sources", sources.cpp);
  read(object, "cuda_sources", sources.cuda);
  read(object, "functions", sources.functions);
  read(object, "translate_errors", sources.translate_errors);
  read(object, "implicit_headers", sources.implicit_headers);
  return sources;
}

}  // namespace

TorchCall read_call(nb::handle object) {
  TorchCall call;
  read(object, "name", call.name);
  read(object, "sources", call.sources);
  read(object, "extra_cflags", call.cflags);
  read(object, "extra_cuda_cflags", call.cuda_cflags);
  read(object, "extra_ldflags", call.ldflags);
  read(object, "extra_include_paths", call.include_paths);
  read(object, "build_directory", call.build_directory);
  read(object, "with_cuda", call.with_cuda);
  read(object, "is_standalone", call.standalone);
  read(object, "lazy_compiler", call.lazy_compiler);
  if (!object.attr("inline").is_none()) call.inline_sources = read_inline_sources(object.attr("inline"));
  return call;
}

TorchInstall read_install(nb::handle object) {
  TorchInstall torch;
  read(object, "package", torch.package);
  read(object, "release", torch.release);
  read(object, "cuda_version", torch.cuda_version);
  read(object, "python_headers", torch.python_headers);
  read(object, "python_prefix", torch.python_prefix);
  read(object, "cxx11_abi", torch.cxx11_abi);
  read(object, "pybind11_abi", torch.pybind11_abi);
  read(object, "windows", torch.windows);
  read(object, "python_libraries", torch.python_libraries);
  read(object, "common_nvcc_flags", torch.common_nvcc_flags);
  read(object, "cuda_home", torch.cuda_home);
  read(object, "cudnn_home", torch.cudnn_home);
  read(object, "common_hip_flags", torch.common_hip_flags);
  read(object, "common_hipcc_flags", torch.common_hipcc_flags);
  read(object, "rocm_home", torch.rocm_home);
  read(object, "hip_version", torch.hip_version);
  return torch;
}

}  // namespace fatwood::bindings
