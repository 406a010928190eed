#include "driver/kernel_repo/publish.h"

#include <fmt/format.h>

#include <chrono>

#include "base/disk.h"
#include "base/files.h"
#include "base/replace_folder.h"

namespace fatwood::kernels {
namespace {

constexpr std::string_view copy_prefix = "package-";
// A process may import a submodule long after the package, and Triton reads sources when a kernel first runs.
constexpr std::chrono::nanoseconds copy_lifetime = std::chrono::days(30);

void write_package(const Package& package, const fs::path& folder) {
  for (const auto& [name, content] : package) {
    const fs::path file = folder / name;
    if (try_read_file(file) == content) continue;
    make_folders(file.parent_path());
    write_file_atomically(file, content, name.ends_with(".so"));
  }
}

void remove_old_copies(const fs::path& parent) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(parent, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(copy_prefix) || !Digest::from_hex(name.substr(copy_prefix.size()))) continue;
    const auto identity = identify(entry.path());
    if (identity && now_ns() - identity->modified_ns > copy_lifetime.count()) fs::remove_all(entry.path(), ignored);
  }
}

// `kernels` takes a stable-ABI variant before any other, and a name without the ABI's tag before one with it.
void warn_of_rivals(const fs::path& builds, const std::string& variant, const Warn& warn) {
  constexpr std::string_view tag = "-cxx11";
  const std::size_t at = variant.find(tag);
  if (at == std::string::npos) return;
  const std::string platform = variant.substr(at + tag.size());
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(builds, ignored)) {
    const std::string name = entry.path().filename();
    if (name == variant.substr(0, at) + platform ||
        (name.starts_with("torch-stable-abi") && name.ends_with(platform))) {
      warn(fmt::format("`kernels` prefers {} to the new {}. Remove it if it is out of date.", entry.path().native(),
                       variant));
    }
  }
}

}  // namespace

fs::path publish_variant(const Package& package, const fs::path& repo, const std::string& variant, const Warn& warn) {
  const fs::path builds = repo / "build";
  make_folders(builds);
  const ScratchArea drafts(builds);
  write_package(package, drafts.path() / variant);
  replace_folder(drafts.path() / variant, builds / variant);
  warn_of_rivals(builds, variant, warn);
  return builds / variant;
}

fs::path publish_private_copy(const Package& package, const fs::path& parent) {
  Hasher hasher;
  for (const auto& [name, content] : package) hasher.add(name).add(digest_of(content));
  fs::path folder = parent / fmt::format("{}{}", copy_prefix, hasher.finish().hex());
  touch(folder);
  write_package(package, folder);
  remove_old_copies(parent);
  return folder;
}

}  // namespace fatwood::kernels
