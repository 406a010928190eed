#include "engine/share/file_names.h"

#include <set>

#include "base/error.h"
#include "base/system.h"
#include "object/elf.h"

namespace fatwood {
namespace {

// By the start of their names, as some linkers keep .rodata.str and the like apart from .rodata.
std::vector<std::string_view> sections_of(std::string_view elf, std::string_view name) {
  using object::number_at;
  if (!elf.starts_with("\177ELF\2\1")) return {};
  const auto from = [&](std::uint64_t offset) { return elf.substr(std::min<std::uint64_t>(offset, elf.size())); };
  const auto header = [&](std::uint64_t index) { return from(number_at(elf, 40, 8) + index * number_at(elf, 58, 2)); };
  const auto bytes = [&](std::string_view of) { return from(number_at(of, 24, 8)).substr(0, number_at(of, 32, 8)); };
  std::vector<std::string_view> sections;
  try {
    const std::uint64_t names = number_at(header(number_at(elf, 62, 2)), 24, 8);
    for (std::uint64_t index = 0; index < number_at(elf, 60, 2); ++index) {
      if (from(names + number_at(header(index), 0, 4)).starts_with(name)) sections.push_back(bytes(header(index)));
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the loader needs no sections, so a product may have none
  }
  return sections;
}

}  // namespace

std::string MovedFolder::replacement() const {
  if (fits()) return std::string(from.size() - to.size(), '/') + to;
  std::string dots = ".";
  while (dots.size() < from.size()) dots += dots.back() == '.' ? '/' : '.';
  return dots;
}

std::string own_file_in_device_code(std::string_view product, const MovedFiles& files) {
  for (const std::string_view name : {".nv_fatbin", ".hip_fatbin"}) {
    for (const std::string_view code : sections_of(product, name)) {
      for (const auto& [path, folder] : files) {
        if (folder.own && find_text(code, path + '\0') != std::string_view::npos) return path;
      }
    }
  }
  return {};
}

std::vector<FileName> find_file_names(std::string_view product, const MovedFiles& files) {
  std::set<std::string_view> folders;
  for (const auto& [path, folder] : files) folders.insert(folder.from);
  std::vector<FileName> names;
  const auto search = [&](std::string_view constants, std::string_view folder) {
    for (std::size_t at = find_text(constants, folder); at != std::string_view::npos;
         at = find_text(constants, folder, at + 1)) {
      const auto after = files.upper_bound(constants.substr(at));
      if (after == files.begin()) continue;
      const auto file = std::prev(after);
      if (!constants.substr(at).starts_with(file->first) || file->second.from != folder) continue;
      names.push_back({static_cast<std::size_t>(constants.data() - product.data()) + at, file->first, &file->second});
    }
  };
  for (const std::string_view constants : sections_of(product, ".rodata")) {
    for (const std::string_view folder : folders) search(constants, folder);
  }
  return names;
}

}  // namespace fatwood
