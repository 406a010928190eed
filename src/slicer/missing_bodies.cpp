#include "slicer/missing_bodies.h"

#include <unordered_map>

#include "slicer/function_symbol.h"

namespace fatwood::slicer {
namespace {

std::string_view owner_name(const Index& index, const Declaration& function) {
  const Scope& scope = index.scopes[function.context];
  return scope.is_class && !function.traits.is_friend ? index.text.words().spelling(scope.name) : std::string_view();
}

bool may_be(const Index& index, const Declaration& function, const FunctionSymbol& symbol) {
  const bool is_variadic = function.most_arguments == any_number || symbol.is_variadic;
  if (!is_variadic && function.most_arguments != symbol.parameters) return false;
  const std::string_view owner = owner_name(index, function);
  if (!owner.empty()) return symbol.scope == owner;
  if (index.scopes[function.context].is_class && !function.traits.is_friend) return true;  // of an unnamed class
  ScopeId space = function.context;
  while (index.scopes[space].is_class) space = index.scopes[space].parent;
  const Word name = index.scopes[space].name;
  return name == Word::end || symbol.scope == index.text.words().spelling(name);
}

// For a symbol that cannot be read: every identifier in it is written as its length and its letters.
bool may_be_in(const Index& index, const Declaration& function, std::string_view mangled) {
  const auto spells = [&](std::string_view name) {
    return mangled.find(std::to_string(name.size()).append(name)) != std::string_view::npos;
  };
  const std::string_view owner = owner_name(index, function);
  const bool has_identifier = is_identifier(function.name) && !is_operator_name(function.name);
  return (!has_identifier || spells(index.text.words().spelling(function.name))) &&
         (owner.empty() || spells(owner) || is_abbreviated(owner));
}

}  // namespace

void add_missing_bodies(const View& view, std::span<const std::string> symbols, std::set<std::string>& keys) {
  const Index& index = view.index;
  std::unordered_multimap<std::string_view, FunctionSymbol> by_name;
  std::vector<FunctionSymbol> read;
  std::vector<std::string_view> unreadable;
  for (const std::string& mangled : symbols) {
    if (is_data_symbol(mangled)) continue;
    if (std::optional<FunctionSymbol> symbol = read_function_symbol(mangled)) {
      read.push_back(std::move(*symbol));
    } else {
      unreadable.push_back(mangled);
    }
  }
  for (const FunctionSymbol& symbol : read) {
    by_name.emplace(symbol.name, symbol);
    if (symbol.may_be_constructor) by_name.emplace(index.text.words().spelling(Word::constructor), symbol);
  }

  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& function = index.declarations[id];
    if (!function.has_body() || view.marker[id].has_body) continue;
    const auto [first, last] = by_name.equal_range(index.text.words().spelling(function.name));
    bool missed = std::any_of(first, last, [&](const auto& entry) {
      return entry.second.is_unmangled ? function.traits.c_linkage : may_be(index, function, entry.second);
    });
    // An unreadable symbol could be almost any operator, but not one that no call could select.
    if (!missed && view.marker[id].need >= Need::named) {
      missed = std::any_of(unreadable.begin(), unreadable.end(),
                           [&](std::string_view mangled) { return may_be_in(index, function, mangled); });
    }
    if (missed) keys.insert(body_key(index, function));
  }
}

}  // namespace fatwood::slicer
