#include "frontend/kernel_repo/manifest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "frontend/toml/toml_file.h"

namespace fatwood::kernels {
namespace {

// Earlier editions carry no number.
constexpr int first_numbered_edition = 5;
constexpr int newest_edition = 6;
constexpr std::size_t longest_name = 128;
constexpr std::array<std::string_view, 8> backend_names = {"cpu", "cuda", "rocm",   "metal",
                                                           "xpu", "cann", "neuron", "tpu"};

std::span<const TomlValue> items_at(const TomlValue& table, std::string_view key) {
  const TomlValue* list = table.find(key);
  return list == nullptr ? std::span<const TomlValue>() : list->items();
}

bool is_set(const TomlValue* table, std::string_view key) {
  const TomlValue* value = table == nullptr ? nullptr : table->find(key);
  return value != nullptr && value->boolean();
}

Release release_in(const TomlValue& value) {
  const auto release = parse_release(value.text());
  if (!release) value.fail(fmt::format("must be a release such as \"12.8\", but is \"{}\".", value.text()));
  return *release;
}

std::optional<Release> release_at(const TomlValue& table, std::string_view key) {
  const TomlValue* value = table.find(key);
  return value == nullptr ? std::nullopt : std::optional(release_in(*value));
}

std::string checked_backend(const TomlValue& where, const std::string& name) {
  if (std::ranges::count(backend_names, name) == 0) {
    where.fail(fmt::format("names the backend \"{}\", but there are only {}.", name, fmt::join(backend_names, ", ")));
  }
  return name;
}

fs::path path_in_repo(const TomlValue& value) {
  const fs::path path = fs::path(value.text()).lexically_normal();
  if (path.empty() || path.has_root_path() || *path.begin() == "..") {
    value.fail(
        fmt::format("has \"{}\", which is not a path within the repo. Start it at build.toml's folder.", value.text()));
  }
  return path;
}

void read_name(const TomlValue& value, Manifest& manifest) {
  manifest.python_name = replace_all(value.text(), "-", "_");
  manifest.name = lower_case(replace_all(value.text(), "_", "-"));
  const std::string& name = manifest.name;
  if (name.size() < 2 || name.size() > longest_name || name.front() < 'a' || name.back() == '-' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    value.fail(
        fmt::format("cannot be \"{}\". Use 2 to {} letters, digits and dashes, with a letter first and no dash "
                    "last.",
                    value.text(), longest_name));
  }
}

Dependencies read_dependencies(const TomlValue& table) {
  Dependencies dependencies{.python = table.texts_at("python-depends")};
  for (const TomlValue& item : items_at(table, "kernel-depends")) {
    KernelDependency kernel{.repo_id = item.at("repo-id").text(), .revision = item.text_at("revision")};
    if (const TomlValue* version = item.find("version")) kernel.version = version->integer();
    if (kernel.version.has_value() != kernel.revision.empty()) item.fail("needs either a version or a revision.");
    dependencies.kernels.push_back(std::move(kernel));
  }
  return dependencies;
}

void read_general(const TomlValue& general, Manifest& manifest) {
  read_name(general.at("name"), manifest);
  if (const TomlValue* version = general.find("version")) {
    manifest.version = version->integer();
    if (manifest.version < 0) version->fail("must not be negative.");
  }
  manifest.license = general.text_at("license");
  manifest.upstream = general.text_at("upstream");
  manifest.source = general.text_at("source");
  for (const TomlValue& item : items_at(general, "backends")) {
    manifest.backends.push_back(checked_backend(item, item.text()));
  }
  manifest.dependencies[""] = read_dependencies(general);
  for (const std::string_view backend : backend_names) {
    if (const TomlValue* own = general.find(backend)) manifest.dependencies.emplace(backend, read_dependencies(*own));
  }
  const TomlValue* cuda = general.find("cuda");
  manifest.cuda = cuda != nullptr ? Bounds{release_at(*cuda, "minver"), release_at(*cuda, "maxver")}
                                  : Bounds{release_at(general, "cuda-minver"), release_at(general, "cuda-maxver")};
  // These concern publishing alone.
  static_cast<void>(general.text_at("build-layout"));
  if (const TomlValue* hub = general.find("hub")) static_cast<void>(hub->text_at("repo-id") + hub->text_at("branch"));
}

void read_targets(const TomlValue& table, std::string_view cuda_key, std::string_view rocm_key, SourceTable& sources) {
  for (const TomlValue& item : items_at(table, cuda_key)) {
    const auto target = CudaTarget::parse(item.text());
    if (!target) item.fail(fmt::format("has \"{}\". Entries look like 8.0, 9.0a or 12.1+PTX.", item.text()));
    sources.cuda_targets.push_back(*target);
  }
  append(sources.rocm_targets, table.texts_at(rocm_key));
}

SourceTable read_sources(const TomlValue& table) {
  SourceTable sources{.place = table.place(), .cxx_flags = table.texts_at("cxx-flags")};
  for (const TomlValue& item : items_at(table, "src")) sources.files.push_back({path_in_repo(item), item.place()});
  for (const TomlValue& item : items_at(table, "include")) sources.includes.push_back(path_in_repo(item));
  return sources;
}

void read_framework(const TomlValue& top, Manifest& manifest) {
  const TomlValue* torch = top.find("torch");
  const TomlValue* noarch = top.find("torch-noarch");
  if (const TomlValue* other = top.find("tvm-ffi")) other->fail("asks for TVM-FFI; only torch kernels can be built.");
  if (torch != nullptr && noarch != nullptr) noarch->fail("cannot stand beside [torch]. Remove one of the two.");
  const bool universal = is_set(torch, "universal") | is_set(top.find("general"), "universal");
  manifest.python_only = universal || torch == nullptr;
  const TomlValue* framework = torch != nullptr ? torch : noarch;
  const TomlValue* suffixes = framework != nullptr ? framework->find("pyext") : nullptr;
  manifest.package_suffixes = suffixes != nullptr ? suffixes->texts() : Texts{"py", "pyi"};
  if (noarch != nullptr) {
    read_targets(*noarch, "cuda-capabilities", "rocm-archs", manifest.binding);
    read_targets(*noarch, "cuda_capabilities", "rocm_archs", manifest.binding);
  }
  if (torch == nullptr) return;
  manifest.binding = read_sources(*torch);
  manifest.torch = {release_at(*torch, "minver"), release_at(*torch, "maxver")};
  const TomlValue* abi = torch->find("stable-abi");
  if (abi == nullptr) return;
  if (abi->type() != TomlValue::Type::table) {
    manifest.stable_abi[""] = release_in(*abi);
    return;
  }
  for (const TomlValue& own : abi->members()) manifest.stable_abi[checked_backend(own, own.name())] = release_in(own);
}

// The backends that a table is for. Editions 1 and 6 name a language instead.
Texts backends_of(const TomlValue& table, std::int64_t edition) {
  if (edition < newest_edition) {
    if (const TomlValue* backend = table.find("backend")) return {checked_backend(*backend, backend->text())};
  }
  const TomlValue* language = table.find("language");
  if (language == nullptr && edition >= first_numbered_edition) {
    table.fail(fmt::format("lacks the key '{}', which edition {} needs.",
                           edition == first_numbered_edition ? "backend" : "language", edition));
  }
  if (language == nullptr) return {"cuda"};
  if (language->text() == "cuda-hipify") return {"cuda", "rocm"};
  if (language->text().starts_with("rust-")) return {language->text() == "rust-cpu" ? "cpu" : "cuda"};
  return {checked_backend(*language, replace_all(language->text(), "cpp-", ""))};
}

std::optional<Release> read_cutlass(const TomlValue& table, const Warn& warn) {
  constexpr std::string_view cutlass = "cutlass_";
  constexpr std::array<std::string_view, 5> others = {"torch", "torch-stable-abi-shim", "sycl_tla", "cutlass_sycl",
                                                      "metal-cpp"};
  std::optional<Release> needed;
  for (const TomlValue& item : items_at(table, "depends")) {
    const std::string& name = item.text();
    const auto release =
        name.starts_with(cutlass) ? parse_release(replace_all(name.substr(cutlass.size()), "_", ".")) : std::nullopt;
    if (release) needed = release;
    if (!release && std::ranges::count(others, name) == 0) {
      warn(fmt::format("{} has \"{}\", which is unknown and is ignored.", item.place(), name));
    }
  }
  return needed;
}

void read_kernel(const TomlValue& table, std::int64_t edition, const Warn& warn, Manifest& manifest) {
  SourceTable kernel = read_sources(table);
  kernel.is_rust = table.text_at("language").starts_with("rust-");
  if (!kernel.is_rust) static_cast<void>(table.at("src"));
  read_targets(table, "cuda-capabilities", "rocm-archs", kernel);
  kernel.least_cuda = release_at(table, "cuda-minver");
  kernel.cutlass = read_cutlass(table, warn);
  std::map<std::string, Texts> device_flags = {{"cuda", table.texts_at("cuda-flags")},
                                               {"rocm", table.texts_at("hip-flags")},
                                               {"xpu", table.texts_at("sycl-flags")}};
  for (const std::string& backend : backends_of(table, edition)) {
    kernel.backend = backend;
    kernel.device_flags = device_flags[backend];
    manifest.kernels.push_back(kernel);
  }
}

std::int64_t read_edition(const TomlValue& general) {
  const TomlValue* edition = general.find("edition");
  if (edition == nullptr) return 0;
  if (edition->integer() < first_numbered_edition || edition->integer() > newest_edition) {
    edition->fail(fmt::format("is {}, but only {} and {} are known, and earlier editions have no such key.",
                              edition->integer(), first_numbered_edition, newest_edition));
  }
  return edition->integer();
}

}  // namespace

std::optional<Release> Manifest::stable_abi_for(const std::string& backend) const {
  const auto found = stable_abi.find(stable_abi.contains(backend) ? backend : "");
  return found == stable_abi.end() ? std::nullopt : std::optional(found->second);
}

Dependencies Manifest::dependencies_for(const std::string& backend) const {
  Dependencies all;
  for (const auto& [name, own] : dependencies) {
    if (!name.empty() && name != backend) continue;
    append(all.python, own.python);
    all.kernels.insert(all.kernels.end(), own.kernels.begin(), own.kernels.end());
  }
  return all;
}

Manifest read_manifest(const fs::path& repo, const Warn& warn) {
  const fs::path file = repo / "build.toml";
  if (!identify(file)) {
    throw Error(ErrorKind::missing_file,
                fmt::format("There is no {}. Name the folder of a kernel's sources, which has one.", file.native()));
  }
  const TomlValue top = TomlValue::read(file);
  const TomlValue& general = top.at("general");
  const std::int64_t edition = read_edition(general);
  Manifest manifest;
  read_general(general, manifest);
  read_framework(top, manifest);
  if (const TomlValue* kernels = top.find("kernel")) {
    for (const TomlValue& table : kernels->members()) read_kernel(table, edition, warn, manifest);
    if (!manifest.kernels.empty() && top.find("torch") == nullptr) kernels->fail("needs a [torch] table to bind it.");
  }
  if (general.find("backends") == nullptr && !manifest.python_only) {
    for (const SourceTable& kernel : manifest.kernels) {
      if (std::ranges::count(manifest.backends, kernel.backend) == 0) manifest.backends.push_back(kernel.backend);
    }
  }
  for (const TomlValue* unknown : top.unknown_members()) {
    warn(fmt::format("{} is an unknown key, and is ignored.", unknown->place()));
  }
  return manifest;
}

}  // namespace fatwood::kernels
