#include "engine/report/device_modules.h"

#include "base/codec.h"

namespace fatwood {

template <>
struct Stored<DeviceModule> {
  static constexpr std::tuple members{&DeviceModule::architecture, &DeviceModule::assembler, &DeviceModule::ptx};
};

namespace {

constexpr std::string_view modules_kind = "device-modules";

}  // namespace

void write_device_modules(const Store& store, const Digest& object, const std::vector<DeviceModule>& modules) {
  store.put_record(modules_kind, object, encoded(modules));
}

std::vector<DeviceModule> read_device_modules(const Store& store, const Digest& object) {
  const auto record = store.read_record(modules_kind, object);
  return record ? decoded<std::vector<DeviceModule>>(*record) : std::vector<DeviceModule>();
}

}  // namespace fatwood
