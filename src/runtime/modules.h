// CUDA's runtime, as nvcc's stubs call it.

#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void** __cudaRegisterFatBinary(const void* fatbin);
void __cudaRegisterFunction(void** module, const void* host, const char* device, const char* name, int limit, void*,
                            void*, void*, void*, int*);
void __cudaRegisterFatBinaryEnd(void** module);
void __cudaUnregisterFatBinary(void** module);
int __cxa_atexit(void (*function)(void*), void* argument, void* library) noexcept;
extern __attribute__((visibility("hidden"))) void* __dso_handle;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#pragma GCC visibility push(hidden)
namespace fatwood::runtime {

// The stub's function that registers all kernels and variables of a file.
using RegisterAll = void (*)(void** module);

struct Fatbin {
  constexpr Fatbin(const char* bytes) : bytes(bytes) {}  // NOLINT(google-explicit-constructor)

  int magic = 0x466243b1;
  int version = 1;
  const char* bytes;
  const void* unused = nullptr;
};

inline void add_kernel(void** module, const void* host, const char* name) {
  __cudaRegisterFunction(module, host, name, name, -1, nullptr, nullptr, nullptr, nullptr, nullptr);
}

inline void complete(void** module) {
  __cudaRegisterFatBinaryEnd(module);
  __cxa_atexit([](void* own) { __cudaUnregisterFatBinary(static_cast<void**>(own)); }, static_cast<void*>(module),
               &__dso_handle);
}

}  // namespace fatwood::runtime
#pragma GCC visibility pop
