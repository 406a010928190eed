#include "slicer/mark/instantiation_effects.h"

#include <algorithm>
#include <utility>

#include "slicer/mark/roots.h"

namespace fatwood::slicer {
namespace {

// The standard forbids its own templates such effects.
bool is_in_standard_library(const Index& index, const Declaration& declaration) {
  ScopeId outermost = declaration.context;
  while (outermost != global_scope && index.scopes[outermost].parent != global_scope)
    outermost = index.scopes[outermost].parent;
  return is_standard_namespace(index.text.words().spelling(index.scopes[outermost].name));
}

bool is_variable_with_effect(const Index& index, Lookup& lookup, const Declaration& declaration) {
  const Traits& traits = declaration.traits;
  const bool is_variable = declaration.kind == Kind::variable;
  if (!is_variable && (declaration.kind != Kind::function || !traits.may_be_object || !declaration.is_qualified()))
    return false;
  if (index.is_member(declaration) ? !traits.is_static || !traits.is_inline : traits.is_extern) return false;
  if (!is_variable) return true;
  // Without an initialiser of its own, `const int A<T>::b;` only gives a constant an address.
  if (traits.is_const && declaration.is_qualified() && declaration.parameters.empty() && declaration.symbol != none &&
      index.declarations[index.symbols[declaration.symbol].declarations.front()].traits.initialized) {
    return false;
  }
  return may_run_code(index, lookup, declaration);
}

// An ordinary hidden friend takes its own class, and so is found only where that class is live. Others are noticed
// through their deduced type or their value.
bool is_injected_friend(const Index& index, const Declaration& declaration) {
  const Traits& traits = declaration.traits;
  if (!traits.is_friend || !declaration.has_body() || !index.is_member(declaration) ||
      is_operator_name(declaration.name) || (!traits.is_constexpr && !traits.deduced_type)) {
    return false;
  }
  return !index.text.has(declaration.parameters, index.declarations[declaration.parent].name);
}

// The name by which other text instantiates a declaration: its own, or its class's if it comes with the class.
Word instantiating_name(const Index& index, const Declaration& declaration) {
  const Scope& scope = index.scopes[declaration.context];
  const bool comes_with_class = declaration.traits.is_friend || !is_identifier(declaration.name) ||
                                is_operator_name(declaration.name) || declaration.kind != Kind::function ||
                                index.words[declaration.name].is_virtual;
  const bool is_in_template = scope.is_class && index.declarations[scope.declaration].traits.templated;
  if (scope.is_class && (comes_with_class || is_in_template) && declaration.kind != Kind::class_definition)
    return scope.name;
  return declaration.name;
}

}  // namespace

std::vector<DeclarationId> instantiating_effects(const Index& index, Lookup& lookup) {
  PerWord<std::uint8_t> is_tainted(index.text.words());
  std::vector<Word> pending;
  std::vector<DeclarationId> roots;
  const auto taint = [&](DeclarationId id) {
    const Declaration& declaration = index.declarations[id];
    if (!declaration.traits.templated) return roots.push_back(id);
    const Word name = instantiating_name(index, declaration);
    if (is_identifier(name) && std::exchange(is_tainted[name], 1) == 0) pending.push_back(name);
  };
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    if (!declaration.traits.templated || declaration.traits.user || is_in_standard_library(index, declaration))
      continue;
    if (is_variable_with_effect(index, lookup, declaration) || is_injected_friend(index, declaration)) taint(id);
  }
  if (pending.empty()) return roots;

  PerWord<std::vector<DeclarationId>> spelled_by(index.text.words());
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    if (declaration.is_block() || is_in_standard_library(index, declaration)) continue;
    const Position end = declaration.inner == none ? declaration.text.end : declaration.brace;
    for (Position at = declaration.text.begin; at < end; ++at) {
      const Word word = index.text[at];
      if (!is_identifier(word) || !index.words[word].is_template || at == declaration.name_at) continue;
      std::vector<DeclarationId>& list = spelled_by[word];
      if (list.empty() || list.back() != id) list.push_back(id);
    }
  }
  while (!pending.empty()) {
    const Word name = pending.back();
    pending.pop_back();
    for (const DeclarationId id : spelled_by[name]) taint(id);
  }
  return roots;
}

}  // namespace fatwood::slicer
