#include "driver/extension/registrations.h"

#include "base/guarded_load.h"
#include "base/text.h"

namespace fatwood {
namespace {

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// The identifier that starts at `start`, if it is part of a mangled name of internal linkage: L, its length, itself.
std::string_view mangled_identifier(std::string_view bytes, std::size_t start) {
  const std::string_view before = bytes.substr(0, start);
  const std::size_t marker = before.find_last_not_of("0123456789");
  if (marker == std::string_view::npos || (before[marker] != 'L' && before[marker] != '_')) return {};
  std::string_view digits = before.substr(marker + 1);
  // Clang omits the L inside an unnamed namespace, whose own name ends in a digit.
  if (before[marker] == '_' && !remove_prefix(digits, "1")) return {};
  return bytes.substr(start, parse_number(digits).value_or(0));
}

}  // namespace

Registrations find_registrations(std::string_view library_bytes) {
  constexpr std::string_view stem = "TORCH_LIBRARY_";
  constexpr std::string_view stable = "STABLE_";
  Registrations found;
  for (std::size_t at = library_bytes.find(stem); at != std::string_view::npos; at = library_bytes.find(stem, at + 1)) {
    const std::size_t start = library_bytes.substr(0, at).ends_with(stable) ? at - stable.size() : at;
    std::string_view name = mangled_identifier(library_bytes, start);
    remove_prefix(name, stable);
    if (!remove_prefix(name, stem)) continue;
    found.any = true;
    if (remove_prefix(name, "static_init_")) found.libraries.emplace(name);
  }
  // What a stripped library imports, and one that does without the macros.
  for (const std::string_view symbol :
       {"_ZN5torch7LibraryC", "??0Library@torch@@", "aoti_torch_library_init_", "_ZN3c1017RegisterOperators"}) {
    found.any = found.any || contains(library_bytes, symbol);
  }
  return found;
}

std::optional<std::string> load_operators(const fs::path& library) {
  // The stable ABI returns a status instead, which its headers do not look at.
  return load_guarded(library, {"aoti_torch_library_init_def", "aoti_torch_library_def"});
}

}  // namespace fatwood
