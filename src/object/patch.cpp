#include "object/patch.h"

#include <algorithm>

#include "base/error.h"
#include "object/elf.h"

namespace fatwood::object {
namespace {

std::size_t offset_of_header(std::string_view object, std::size_t section) {
  constexpr std::size_t table_field = 40;
  return number_at(object, table_field, 8) + section * section_header_size;
}

}  // namespace

void put_number(std::string& bytes, std::size_t offset, std::uint64_t number, std::size_t size) {
  for (std::size_t index = 0; index < size; ++index)
    bytes.at(offset + index) = static_cast<char>(number >> (8 * index));
}

void replace_section(std::string& object, std::size_t section, std::string_view content, std::size_t alignment) {
  constexpr std::size_t offset_field = 24;
  constexpr std::size_t size_field = 32;
  const std::size_t header = offset_of_header(object, section);
  object.resize((object.size() + alignment - 1) / alignment * alignment);
  put_number(object, header + offset_field, object.size(), 8);
  put_number(object, header + size_field, content.size(), 8);
  object.append(content);
}

void replace_section(std::string& object, std::string_view name, std::string_view content) {
  constexpr std::size_t ample_alignment = 64;
  const Elf elf = read_elf(object);
  const auto found = std::ranges::find(elf.sections, name, &Elf::Section::name);
  if (found == elf.sections.end()) throw Error(ErrorKind::damaged, "the object has no section " + std::string(name));
  std::string padded(content);
  padded.resize(std::max(padded.size(), found->bytes.size()));
  replace_section(object, found - elf.sections.begin(), padded, ample_alignment);
}

void overwrite_variable(std::string& object, std::string_view symbol, std::string_view bytes) {
  const Elf elf = read_elf(object);
  const auto found = std::ranges::find(elf.symbols, symbol, &Elf::Symbol::name);
  const std::string_view home = found == elf.symbols.end() ? "" : elf.sections[found->section].bytes;
  if (home.empty() || bytes.size() > found->size || found->value > home.size() ||
      bytes.size() > home.size() - found->value) {
    throw Error(ErrorKind::damaged, "the object has no room in " + std::string(symbol));
  }
  object.replace(home.data() - object.data() + found->value, bytes.size(), bytes);
}

void overwrite_string(std::string& object, std::string_view old, std::string_view text) {
  std::size_t count = 0;
  std::size_t offset = 0;
  bool is_whole = false;
  for (const Elf::Section& section : read_elf(object).sections) {
    const std::string_view bytes = section.is_loaded() ? section.bytes : "";
    for (std::size_t at = bytes.find(old); at != std::string_view::npos; at = bytes.find(old, at + 1)) {
      ++count;
      offset = bytes.data() - object.data() + at;
      is_whole = (at == 0 || bytes[at - 1] == '\0') && bytes.substr(at + old.size()).starts_with('\0');
    }
  }
  if (count != 1 || !is_whole || text.size() > old.size()) {
    throw Error(ErrorKind::damaged, "the object does not have a string once");
  }
  object.replace(offset, old.size(), std::string(text).append(old.size() - text.size(), '\0'));
}

void rename_symbols(std::string& object, const std::function<std::string(std::string_view)>& new_name) {
  constexpr std::uint32_t table_of_symbols = 2;
  constexpr std::size_t link_field = 40;
  constexpr std::size_t entry_size = 24;
  const Elf elf = read_elf(object);
  const auto table = std::ranges::find(elf.sections, table_of_symbols, &Elf::Section::type);
  if (table == elf.sections.end()) return;
  const std::size_t home = number_at(object, offset_of_header(object, table - elf.sections.begin()) + link_field, 4);
  // Names may share their ends, so the old ones stay.
  std::string names(elf.sections[home].bytes);
  for (std::size_t index = 0; index < elf.symbols.size(); ++index) {
    const std::string name = new_name(elf.symbols[index].name);
    if (name == elf.symbols[index].name) continue;
    put_number(object, table->bytes.data() - object.data() + index * entry_size, names.size(), 4);
    names.append(name).push_back('\0');
  }
  replace_section(object, home, names, 1);
}

}  // namespace fatwood::object
