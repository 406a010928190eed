// Stands in for CUDA's runtime where there is no GPU. It runs nothing, and prints whether each kernel that is launched,
// and each variable that is read, has been registered by the device's code.
#include <cstddef>
#include <cstdio>
#include <set>

namespace {

std::set<const void*>& registered() {
  static std::set<const void*> addresses;
  return addresses;
}

int use(const char* what, const void* address) {
  std::printf("%s %s\n", registered().count(address) != 0 ? "a known" : "an unknown", what);
  return 0;
}

}  // namespace

// The functions ignore the arguments that follow these.
extern "C" {
void* __cudaRegisterFatBinary() { return &registered(); }
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
char __cudaInitModule() { return 1; }
void __cudaRegisterFunction(void*, const void* kernel) { registered().insert(kernel); }
void __cudaRegisterVar(void*, const void* variable) { registered().insert(variable); }
int __cudaPushCallConfiguration() { return 0; }
int __cudaPopCallConfiguration() { return 0; }
int __cudaGetKernel(const void** handle, const void* kernel) {
  *handle = kernel;
  return 0;
}
int __cudaLaunchKernel(const void* kernel) { return use("kernel", kernel); }
int cudaLaunchKernel(const void* kernel) { return use("kernel", kernel); }
int cudaMemcpyFromSymbol(void*, const void* variable) { return use("variable", variable); }
int cudaMalloc() { return 0; }
int cudaMemset() { return 0; }
int cudaMemcpy() { return 0; }
int cudaGetLastError() { return 0; }
}
