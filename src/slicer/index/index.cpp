#include "slicer/index/index.h"

namespace fatwood::slicer {
namespace {

constexpr std::size_t tokens_per_declaration = 24;  // a little under what library text has

std::uint64_t key_of(ScopeId scope, Word name) {
  return std::uint64_t{scope} << 32U | static_cast<std::uint32_t>(name);
}

}  // namespace

Index::Index(const Text& source) : text(source), scopes(1), words(source.words()) {
  const std::size_t expected = source.all().end / tokens_per_declaration;
  declarations.reserve(expected);
  symbols.reserve(expected);
  by_scope_and_name_.reserve(expected);
  for_each_listed("__make_integer_seq __type_pack_element __builtin_common_type", [&](std::string_view builtin) {
    const Word word = source.words().find(builtin);
    if (word != Word::end) words[word].is_template = true;
  });
}

SymbolId Index::find(ScopeId scope, Word name) const {
  const auto entry = by_scope_and_name_.find(key_of(scope, name));
  return entry == by_scope_and_name_.end() ? none : entry->second;
}

SymbolId Index::declare(ScopeId scope, Word name, DeclarationId declaration) {
  const auto [entry, added] = by_scope_and_name_.try_emplace(key_of(scope, name), symbols.size());
  const SymbolId id = entry->second;
  if (added) {
    const Declaration& first = declarations[declaration];
    const bool visible_inside = first.tail != nowhere && first.kind != Kind::enumeration && first.name == name;
    const Position visible_from = first.is_block() ? first.brace : visible_inside ? first.tail : first.text.end;
    symbols.push_back({.scope = scope, .name = name, .visible_from = visible_from});
    scopes[scope].symbols.push_back(id);
    if (!scopes[scope].is_class) words[name].in_namespaces.push_back(id);
  }
  std::vector<DeclarationId>& list = symbols[id].declarations;
  if (list.empty() || list.back() != declaration) list.push_back(declaration);
  return id;
}

const TemplateParameter* Index::template_parameter(const Declaration& declaration, Word name) const {
  for (const Declaration* at = &declaration; at != nullptr && !at->is_block();
       at = at->parent == none ? nullptr : &declarations[at->parent]) {
    for (const TemplateParameter& parameter : parameters_of(*at)) {
      if (parameter.name == name) return &parameter;
    }
  }
  return nullptr;
}

std::string Index::qualified_name(const Declaration& declaration) const {
  std::string name(text.words().spelling(declaration.name));
  for (ScopeId at = declaration.context; at != global_scope; at = scopes[at].parent) {
    if (scopes[at].is_inline || scopes[at].name == Word::end) continue;
    name.insert(0, "::").insert(0, text.words().spelling(scopes[at].name));
  }
  return name;
}

}  // namespace fatwood::slicer
