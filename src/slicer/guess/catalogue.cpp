#include "slicer/guess/catalogue.h"

#include <algorithm>

namespace fatwood::slicer {
namespace {

// What the standard library's requirements ask of containers, iterators, allocators, locks and errors.
constexpr std::string_view customary_names =
    "operator= operator== operator!= operator< operator<=> operator<< operator() operator-> operator* operator++ "
    "operator-- operator! operatornew operatordelete operatornew[] operatordelete[] begin end cbegin cend rbegin rend "
    "size data empty get swap push_back insert allocate deallocate construct destroy max_size "
    "select_on_container_copy_construction lock unlock try_lock lock_shared unlock_shared make_error_code "
    "make_error_condition min max iter_move iter_swap";

}  // namespace

Catalogue::Catalogue(const Index& index, Gates& gates)
    : index_(index),
      members_(index.text.words()),
      companions_(index.text.words()),
      generic_(index.text.words()),
      customary_(index.text.words()),
      standard_(index.scopes.size()),
      increment_(index.text.words().find("operator++")) {
  const WordTable& words = index.text.words();
  for_each_listed(customary_names, [&](std::string_view name) { customary_[words.find(name)] = 1; });
  for (ScopeId id = global_scope + 1; id < index.scopes.size(); ++id) {
    const Scope& scope = index.scopes[id];
    standard_[id] = scope.parent == global_scope ? !scope.is_class && is_standard_namespace(words.spelling(scope.name))
                                                 : static_cast<bool>(standard_[scope.parent]);
    if (!scope.is_class) continue;
    for (const SymbolId symbol : scope.symbols) members_[index.symbols[symbol].name].push_back(symbol);
  }
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& function = index.declarations[id];
    if (function.kind != Kind::function) continue;
    if (function.traits.is_friend && index.is_member(function)) {
      if (function.has_body()) add_companion(index.declarations[function.parent].symbol, id);
    } else if (is_operator_name(function.name) && !index.scopes[function.context].is_class) {
      bool is_generic = true;
      for (const Gate& gate : gates.of(id)) {
        add_companion(gate.type, id);
        is_generic = false;
      }
      if (is_generic || is_allocation(function.name)) generic_[function.name].push_back(id);
    }
  }
}

void Catalogue::add_companion(SymbolId type, DeclarationId function) {
  if (type == none) return;
  std::vector<Companion>& list = by_type_[type];
  if (!list.empty() && list.back().function == function) return;
  list.push_back({type, function});
  companions_[index_.declarations[function].name].push_back(list.back());
}

std::span<const Catalogue::Companion> Catalogue::companions_of(SymbolId type) const {
  const auto found = by_type_.find(type);
  return found == by_type_.end() ? std::span<const Companion>() : found->second;
}

bool Catalogue::is_iterator(SymbolId type) const {
  return std::ranges::any_of(index_.symbols[type].declarations, [&](DeclarationId id) {
    const Declaration& definition = index_.declarations[id];
    return definition.kind == Kind::class_definition && index_.find(definition.inner, increment_) != none;
  });
}

ScopeId Catalogue::home_of(ScopeId scope) const {
  while (index_.scopes[scope].is_class || index_.scopes[scope].is_inline) scope = index_.scopes[scope].parent;
  return scope;
}

}  // namespace fatwood::slicer
