#include "object/symbols.h"

#include <set>

#include "object/elf.h"
#include "object/ptx.h"

namespace fatwood {

std::vector<std::string> undefined_elf_symbols(std::string_view object) {
  std::set<std::string_view> names;
  for (const object::Elf::Symbol& symbol : object::read_elf(object).symbols) {
    if (!symbol.defined && !symbol.name.empty()) names.insert(symbol.name);
  }
  return {names.begin(), names.end()};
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
