#pragma once

#include <string>
#include <vector>

#include "base/digest.h"
#include "base/process.h"
#include "store/store.h"

namespace fatwood {

// PTX that went into an object, for `fatwood show`.
struct DeviceModule {
  std::string architecture;
  Arguments assembler;  // ptxas with its options, and without its files
  Digest ptx;           // a blob
};

// A source's modules are known by its last object, which has their code.
void write_device_modules(const Store& store, const Digest& object, const std::vector<DeviceModule>& modules);
[[nodiscard]] std::vector<DeviceModule> read_device_modules(const Store& store, const Digest& object);

}  // namespace fatwood
