#include "driver/extension/build_folder.h"

#include <fmt/format.h>

#include <chrono>
#include <string>
#include <system_error>

#include "base/disk.h"
#include "base/files.h"

namespace fatwood {
namespace {

std::string hidden_prefix(const fs::path& visible) { return fmt::format(".{}.", visible.filename().native()); }

fs::path program_link(const fs::path& visible, const std::string& digest) {
  return visible.parent_path() / ".programs" / digest / visible.filename();
}

// Gaining or losing the visible name counts as a change of the file. A library that has not changed for minutes is not
// about to be loaded, and whoever has loaded it keeps it. A program's path is used for as long as its caller runs.
std::chrono::nanoseconds unused_after(Product product) {
  return product == Product::program ? std::chrono::days(30) : std::chrono::minutes(10);
}

void remove_unused_products(const fs::path& visible, Product product) {
  const std::string prefix = hidden_prefix(visible);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(visible.parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix) || !Digest::from_hex(name.substr(prefix.size()))) continue;
    const auto identity = identify(entry.path());
    if (!identity || now_ns() - identity->changed_ns <= unused_after(product).count()) continue;
    fs::remove(entry.path(), ignored);
    const fs::path link = program_link(visible, name.substr(prefix.size()));
    if (fs::remove(link, ignored)) fs::remove(link.parent_path(), ignored);
  }
}

bool link_over(const fs::path& file, const fs::path& name) {
  const fs::path draft = name.parent_path() / fmt::format(".fatwood-{}", unique_name());
  std::error_code error;
  fs::create_hard_link(file, draft, error);
  if (!error) fs::rename(draft, name, error);
  std::error_code ignored;
  fs::remove(draft, ignored);  // a rename between two links to one file leaves both
  return !error;
}

fs::path under_own_name(const fs::path& hidden, const fs::path& link) {
  std::error_code ignored;
  fs::create_directories(link.parent_path(), ignored);
  fs::create_symlink(fs::path("../..") / hidden.filename(), link, ignored);
  if (!identify(link)) fs::create_hard_link(hidden, link, ignored);
  return identify(link) ? link : hidden;
}

}  // namespace

void write_generated_files(std::span<const GeneratedFile> files) {
  for (const GeneratedFile& file : files) {
    if (try_read_file(file.path) != file.text && can_write(file.path.parent_path())) {
      write_file_atomically(file.path, file.text);
    }
  }
}

fs::path deliver(const BuildResult& result, const fs::path& visible, Product product) {
  const fs::path folder = visible.parent_path();
  const fs::path hidden = folder / (hidden_prefix(visible) + result.digest.hex());
  if (!place(result, hidden)) return result.artifact;
  fs::path lasting =
      product == Product::program ? under_own_name(hidden, program_link(visible, result.digest.hex())) : hidden;

  std::error_code ignored;
  if (fs::equivalent(hidden, visible, ignored)) return lasting;
  // Otherwise a later build by torch would take our product for the one that it made there itself.
  fs::remove(folder / ".ninja_log", ignored);
  if (!link_over(hidden, visible)) {
    // Without hard links nothing else tells that it is in use.
    touch(hidden);
    place(result, visible);
  }
  remove_unused_products(visible, product);
  return lasting;
}

}  // namespace fatwood
