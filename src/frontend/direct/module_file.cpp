#include "base/files.h"
#include "frontend/direct/module.h"
#include "frontend/toml/toml_file.h"

namespace fatwood {

ModuleDescription read_module_file(const fs::path& file) {
  const TomlValue table = TomlValue::read(file);
  const auto paths_at = [&](std::string_view key) {
    const std::vector<std::string> texts = table.texts_at(key);
    return std::vector<fs::path>(texts.begin(), texts.end());
  };
  const auto switch_at = [&](std::string_view key) {
    const TomlValue* value = table.find(key);
    return value != nullptr && value->boolean();
  };
  ModuleDescription module{.name = table.text_at("name"),
                           .sources = paths_at("sources"),
                           .cflags = table.texts_at("extra_cflags"),
                           .cuda_cflags = table.texts_at("extra_cuda_cflags"),
                           .ldflags = table.texts_at("extra_ldflags"),
                           .include_paths = paths_at("extra_include_paths"),
                           .system_include_paths = paths_at("system_include_paths"),
                           .architectures = table.texts_at("arch"),
                           .limited_api = table.text_at("limited_api"),
                           .device_link = switch_at("device_link"),
                           .with_torch = switch_at("with_torch"),
                           .flashinfer = switch_at("flashinfer"),
                           .directory = fs::absolute(file).parent_path()};
  for (const TomlValue* unknown : table.unknown_members()) {
    unknown->fail(
        "is no key of a module. Those are name, sources, extra_cflags, extra_cuda_cflags, extra_ldflags, "
        "extra_include_paths, system_include_paths, arch, limited_api, device_link, with_torch and flashinfer.");
  }
  if (table.at("name").text().empty()) table.at("name").fail("is empty. Name the module.");
  if (table.at("sources").items().empty()) table.at("sources").fail("is empty. Name at least one file.");
  return module;
}

}  // namespace fatwood
