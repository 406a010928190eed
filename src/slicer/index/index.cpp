#include "slicer/index/index.h"

#include "base/text.h"

namespace fatwood::slicer {
namespace {

constexpr std::size_t tokens_per_declaration = 24;  // a little under what library text has

constexpr std::size_t first_slots = 1024;

}  // namespace

Index::Index(const Text& source, ArrayReader* saved)
    : text(source), scopes(1), words(source.words()), slots_(first_slots, none) {
  const std::size_t expected = (source.appendix().end - source.unsaved().begin) / tokens_per_declaration;
  declarations.added.reserve(expected);
  saved != nullptr ? load(*saved, expected) : symbols.reserve(expected);
  for_each_listed("__make_integer_seq __type_pack_element __builtin_common_type", [&](std::string_view builtin) {
    const Word word = source.words().find(builtin);
    if (word != Word::end) words[word].is_template = true;
  });
}

std::size_t Index::slot_for(ScopeId scope, Word name) const {
  const std::size_t mask = slots_.size() - 1;
  const std::uint64_t key = std::uint64_t{scope} << 32U | static_cast<std::uint32_t>(name);
  std::size_t slot = (key * 0x9e3779b97f4a7c15 >> 32U) & mask;
  while (slots_[slot] != none && (symbols[slots_[slot]].scope != scope || symbols[slots_[slot]].name != name)) {
    slot = (slot + 1) & mask;
  }
  return slot;
}

SymbolId Index::find(ScopeId scope, Word name) const { return slots_[slot_for(scope, name)]; }

SymbolId Index::declare(ScopeId scope, Word name, DeclarationId declaration) {
  if (2 * symbols.size() >= slots_.size()) {
    slots_.assign(4 * slots_.size(), none);
    for (SymbolId id = 0; id < symbols.size(); ++id) slots_[slot_for(symbols[id].scope, symbols[id].name)] = id;
  }
  SymbolId& id = slots_[slot_for(scope, name)];
  if (id == none) {
    id = static_cast<SymbolId>(symbols.size());
    const Declaration& first = declarations[declaration];
    const bool visible_inside = first.tail != nowhere && first.kind != Kind::enumeration && first.name == name;
    const Position visible_from = first.is_block() ? first.brace : visible_inside ? first.tail : first.text.end;
    symbols.push_back({.scope = scope, .name = name, .visible_from = visible_from});
    scopes[scope].symbols.push_back(id);
    if (!scopes[scope].is_class) words[name].in_namespaces.push_back(id);
  }
  IdList& list = symbols[id].declarations;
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

bool is_device_attribute(const Text& text, Position at) {
  return text[at] == Word::attribute && is_listed("device __device__", text.spelling(at + 3));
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
