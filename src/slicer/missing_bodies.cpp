#include "slicer/missing_bodies.h"

#include <algorithm>
#include <unordered_map>

#include "slicer/emit/tags.h"
#include "slicer/function_symbol.h"
#include "slicer/kernels/definitions.h"

namespace fatwood::slicer {
namespace {

std::string_view owner_name(const Index& index, const Declaration& function) {
  const Scope& scope = index.scopes[function.context];
  return scope.is_class && !function.traits.is_friend ? index.text.words().spelling(scope.name) : std::string_view();
}

// Every identifier in a symbol is written as its length and its letters.
bool spells(std::string_view mangled, std::string_view name) {
  return name == "std" || is_abbreviated(name) ||
         mangled.find(std::to_string(name.size()).append(name)) != std::string_view::npos;
}

bool may_be(const Index& index, const Declaration& function, const FunctionSymbol& symbol) {
  const bool is_variadic = function.most_arguments == any_number || symbol.is_variadic;
  if (!is_variadic && function.most_arguments != symbol.parameters) return false;
  for (ScopeId id = function.context; id != global_scope; id = index.scopes[id].parent) {
    const Scope& scope = index.scopes[id];
    if (scope.is_class || scope.name == Word::end || function.traits.is_friend) continue;
    if (!spells(symbol.mangled, index.text.words().spelling(scope.name))) return false;
  }
  const std::string_view owner = owner_name(index, function);
  if (!owner.empty()) return symbol.scope == owner;
  if (index.scopes[function.context].is_class && !function.traits.is_friend) return true;  // of an unnamed class
  ScopeId space = function.context;
  while (index.scopes[space].is_class) space = index.scopes[space].parent;
  const Word name = index.scopes[space].name;
  return name == Word::end || symbol.scope == index.text.words().spelling(name);
}

// For a symbol that cannot be read.
bool may_be_in(const Index& index, const Declaration& function, std::string_view mangled) {
  const std::string_view owner = owner_name(index, function);
  const bool has_identifier = is_identifier(function.name) && !is_operator_name(function.name);
  return (!has_identifier || spells(mangled, index.text.words().spelling(function.name))) &&
         (owner.empty() || spells(mangled, owner));
}

// A function's symbol names the classes of its parameters, and those for which it is specialised.
bool spells_gates(const Index& index, std::span<const Gate> gates, const FunctionSymbol& symbol) {
  return std::ranges::all_of(gates, [&](const Gate& gate) {
    const Symbol& type = index.symbols[gate.type];
    const auto has_other_name = [&](DeclarationId id) { return index.declarations[id].name != type.name; };
    // `Ss` is std::string with its traits and allocator.
    const std::string_view name = index.text.words().spelling(type.name);
    return name == "char_traits" || spells(symbol.mangled, name) ||
           std::ranges::any_of(type.declarations, has_other_name);
  });
}

}  // namespace

void add_missing_bodies(IndexedView& view, std::span<const std::string> symbols, std::span<const DeclarationId> linked,
                        std::set<std::string>& keys) {
  const Index& index = view.index;
  const bool is_ptx = view.purpose.cuda && view.purpose.device;
  std::unordered_multimap<std::string, FunctionSymbol> by_name;
  std::vector<std::string_view> unreadable;
  for (const std::string& mangled : symbols) {
    if (is_data_symbol(mangled)) continue;
    if (std::optional<FunctionSymbol> symbol = read_function_symbol(mangled)) {
      by_name.emplace(symbol->name, *symbol);
      if (symbol->may_be_constructor) by_name.emplace(index.text.words().spelling(Word::constructor), *symbol);
    } else {
      unreadable.push_back(mangled);
    }
  }
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& function = index.declarations[id];
    if (!function.has_body() || view.marker[id].has_body) continue;
    if (view.marker.is_in_core(id) && std::ranges::count(linked, id) > 0) continue;
    // A definition that is cut as a whole leaves nothing to call, unless the function is declared elsewhere too.
    const bool is_declared_apart = function.is_qualified() || !index.is_member(function) || function.traits.is_friend;
    if (view.marker[id].need == Need::nothing && !is_declared_apart) continue;
    const auto [first, last] = by_name.equal_range(std::string(index.text.words().spelling(function.name)));
    bool missed = std::any_of(first, last, [&](const auto& entry) {
      const FunctionSymbol& symbol = entry.second;
      // printf in a kernel calls a `vprintf` that has nothing to do with the C library's.
      if (symbol.is_unmangled) return function.traits.c_linkage && (!is_ptx || may_run_on_device(index, function));
      return may_be(index, function, symbol) && (!view.tagged[id] || spells(symbol.mangled, stripped_tag)) &&
             spells_gates(index, view.marker.gates_of(id), symbol);
    });
    // An unreadable symbol could be almost any operator, but not one that no call could select.
    if (!missed && view.marker[id].need >= Need::named) {
      missed = std::any_of(unreadable.begin(), unreadable.end(),
                           [&](std::string_view mangled) { return may_be_in(index, function, mangled); });
    }
    if (missed) keys.insert(body_key(index, function));
  }
}

bool has_all_definitions(const IndexedView& view, const std::string& mangled) {
  const std::optional<FunctionSymbol> symbol = read_function_symbol(mangled);
  const Word name = symbol && !symbol->may_be_constructor ? view.text.words().find(symbol->name) : Word::end;
  for (DeclarationId id = 0; id < view.index.declarations.size(); ++id) {
    const Declaration& function = view.index.declarations[id];
    if (function.name == name && function.has_body() && !view.marker[id].has_body) return false;
  }
  return name != Word::end;
}

}  // namespace fatwood::slicer
