#include "object/symbols.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "object/elf.h"
#include "object/ptx.h"

namespace fatwood {

std::vector<std::string> undefined_elf_symbols(std::string_view object) {
  std::set<std::string_view> names;
  for (const object::Elf::Symbol& symbol : object::read_elf(object, object::kind_of_elf(object)).symbols) {
    if (!symbol.defined && !symbol.name.empty()) names.insert(symbol.name);
  }
  return {names.begin(), names.end()};
}

std::vector<std::string_view> defined_elf_symbols(std::string_view object) {
  std::vector<std::string_view> names;
  for (const object::Elf::Symbol& symbol : object::read_elf(object).symbols) {
    if (symbol.defined) names.push_back(symbol.name);
  }
  return names;
}

std::vector<std::string_view> exported_elf_symbols(std::string_view object) {
  std::vector<std::string_view> names;
  for (const object::Elf::Symbol& symbol : object::read_elf(object).symbols) {
    if (symbol.defined && symbol.binding != object::Elf::Binding::local) names.push_back(symbol.name);
  }
  return names;
}

bool has_strong_elf_symbol(std::string_view object) {
  return std::ranges::any_of(object::read_elf(object).symbols, [](const object::Elf::Symbol& symbol) {
    return symbol.defined && symbol.binding == object::Elf::Binding::global;
  });
}

std::vector<std::string_view> elf_strings(std::string_view object) {
  std::vector<std::string_view> strings;
  for (const object::Elf::Section& section : object::read_elf(object, object::kind_of_elf(object)).sections) {
    if (!section.is_loaded() || section.is_code() || section.is_writable()) continue;
    for (const std::string_view piece : split(section.bytes, '\0')) {
      if (!piece.empty()) strings.push_back(piece);
    }
  }
  return strings;
}

std::vector<std::string> undefined_ptx_symbols(std::string_view ptx) {
  const std::vector<object::PtxItem> items = object::read_ptx(ptx);
  std::set<std::string_view> names;
  for (const object::PtxItem& item : items) {
    if (!item.name.empty()) names.insert(item.name);
  }
  for (const object::PtxItem& item : items) {
    if (item.defined) names.erase(item.name);
  }
  return {names.begin(), names.end()};
}

}  // namespace fatwood
