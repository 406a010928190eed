#include "slicer/spelling/instantiations.h"

#include <algorithm>

namespace fatwood::slicer {

Instantiations::Instantiations(const Index& index, Lookup& lookup)
    : index_(index), lookup_(lookup), scanner_(index, lookup), templates_(index.text.words()) {
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    const bool is_in_template = declaration.parent != none && index.declarations[declaration.parent].traits.templated;
    if (!declaration.traits.templated || is_in_template || declaration.is_qualified()) continue;
    (is_operator_name(declaration.name) ? operators_ : templates_[declaration.name]).push_back(id);
  }
}

void Instantiations::clear() {
  seen_.clear();
  classes_.clear();
  waiting_.clear();
  pending_.clear();
}

bool Instantiations::may_lead_to(Word name, DeclarationId id, Range range) {
  // Text uses an operator without its name.
  const auto returns_it = [&](DeclarationId other) {
    const Declaration& function = index_.declarations[other];
    return other < id && !index_.text.has(function.parameters, name) &&
           index_.text.has({function.text.begin, std::min(function.tail, function.text.end)}, name);
  };
  if (seen_.empty() && std::ranges::any_of(operators_, returns_it)) return true;
  pending_.emplace_back(id, range);
  while (!pending_.empty()) {
    for (const auto& [part, text] : std::exchange(pending_, {})) {
      if (index_.text.has(text, name)) return true;
      if (text.empty()) continue;
      for (const Reference& reference : scanner_.scan(part, text).list) follow(reference, id);
    }
    for (const DeclarationId candidate : std::exchange(waiting_, {})) {
      can_be_chosen(index_.declarations[candidate]) ? instantiate(candidate) : waiting_.push_back(candidate);
    }
  }
  return false;
}

void Instantiations::follow(const Reference& reference, DeclarationId reader) {
  using Role = Reference::Role;
  if (reference.role == Role::shape || reference.role == Role::nomination) return;
  const bool is_found = reference.role == Role::symbol;
  if (is_found && index_.symbols[reference.target].is_type) classes_.insert(reference.name);
  using Ids = std::span<const DeclarationId>;
  for (const DeclarationId id :
       is_found ? Ids(index_.symbols[reference.target].declarations) : Ids(templates_[reference.name])) {
    const Declaration& candidate = index_.declarations[id];
    const bool is_member = index_.is_member(candidate);
    const bool may_be_meant =
        is_found || reference.role == Role::anywhere ||
        (reference.role == Role::by_arguments ? candidate.kind == Kind::function && !is_member : is_member);
    if (may_be_meant && id < reader && candidate.traits.templated && seen_.insert(id).second) waiting_.push_back(id);
  }
}

// `f(Box<T>)` and `Trait<Box<T>>` are for a Box that other text has made.
bool Instantiations::can_be_chosen(const Declaration& declaration) const {
  const Syntax syntax(index_, declaration);
  const Range list = declaration.kind == Kind::function ? declaration.parameters : declaration.arguments;
  return std::ranges::all_of(syntax.split_list(list), [&](Range item) {
    const std::optional<NamedType> type = syntax.named_type(item.begin);
    if (!type || !type->name.has_arguments || index_.text.has(item, Word::assign)) return true;
    return classes_.contains(type->name.word) || lookup_.type_of(declaration, type->name, false) == none;
  });
}

void Instantiations::instantiate(DeclarationId id) {
  for (DeclarationId member = id; member < index_.declarations[id].next; ++member) {
    const Declaration& inner = index_.declarations[member];
    const bool waits = inner.has_body() && !inner.traits.is_constexpr && !inner.traits.deduced_type;
    pending_.emplace_back(member, waits ? Range{inner.text.begin, inner.tail} : inner.own_text());
  }
}

}  // namespace fatwood::slicer
