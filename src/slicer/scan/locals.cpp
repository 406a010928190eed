#include "slicer/scan/locals.h"

namespace fatwood::slicer {

void Locals::add(Word name, const Entry& entry) {
  if (!is_identifier(name)) return;
  Entry& known = entries_[name];
  const bool covered =
      known.sort == entry.sort && known.reach.begin <= entry.reach.begin && known.reach.end >= entry.reach.end;
  if (!covered) known = entry;
}

void Locals::add(Position name, Range reach, Sort sort) { add(text_[name], {reach, name, sort}); }

Locals::Sort Locals::sort_at(Position at) const {
  const Entry& entry = entries_[text_[at]];
  return entry.reach.contains(at) || entry.declared_at == at ? entry.sort : Sort::not_local;
}

// A name is not yet in scope in the bounds of its array, nor in the range that it goes through.
Position Locals::scope_begin(Position name, Position until) const {
  Position at = name + 1;
  while (text_[at] == Word::open_square || text_[at] == Word::open_paren) at = text_.step(at);
  if (text_[at] != Word::colon) return at;
  while (at < until && !is_closer(text_[at])) at = text_.step(at);
  return at;
}

void Locals::add_parameters(const Declaration& declaration) {
  for (const Declaration* at = &declaration; at != nullptr && !at->is_block();
       at = at->parent == none ? nullptr : &index_.declarations[at->parent]) {
    // In its own header a name is a parameter only from its first appearance as one: `template <Kind Kind>`.
    for (const TemplateParameter& parameter : index_.parameters_of(*at)) {
      add(parameter.name, {{parameter.at, at->text.end}, parameter.at, Sort::type});
    }
  }
  if (declaration.kind == Kind::function && !declaration.traits.may_be_object) {
    add_parameters(Syntax(index_, declaration), declaration.parameters, declaration.text.end);
  }
}

void Locals::add_parameters(const Syntax& syntax, Range list, Position until) {
  for (const Parameter& parameter : syntax.parameters(list)) {
    if (parameter.name != nowhere) add(parameter.name, {scope_begin(parameter.name, until), until}, Sort::value);
  }
}

void Locals::add_statement(const Syntax& syntax, Position at, Position until) {
  at = syntax.after_attributes(at);
  if (text_[at] == Word::using_ && text_[at + 2] == Word::assign) {
    Position end = at;
    while (end < until && text_[end] != Word::semicolon) end = text_.step(end);
    return add(at + 1, {end, until}, Sort::type);
  }
  bool certain = false;
  bool is_typedef = false;
  for (; is_cv(text_[at]) || text_[at] == Word::static_ || text_[at] == Word::constexpr_ ||
         text_[at] == Word::typedef_ || text_[at] == Word::typename_;
       ++at) {
    certain |= text_[at] != Word::typename_;
    is_typedef |= text_[at] == Word::typedef_;
  }
  bool is_type = true;
  if (is_type_keyword(text_[at])) {
    certain = true;
    while (is_type_keyword(text_[at])) ++at;
  } else {
    const std::optional<Name> type = syntax.name(at, true);
    if (!type) return;
    at = type->text.end;
    is_type = !index_.words[type->word].may_be_value && sort_at(type->last) != Sort::value &&
              sort_at(type->last) != Sort::value_or_function && type->word != Word::decltype_;
  }
  bool indirect = false;
  for (; is_cv(text_[at]) || is_pointer_operator(text_[at]); ++at) {
    certain |= is_cv(text_[at]);
    indirect |= !is_cv(text_[at]);
  }
  const Word after = text_[at + 1];
  // `a * b = c` and `a < b > c = d` are expressions as well, if the first name is no type.
  certain |= (after == Word::assign && is_type) || (!indirect && text_[at - 1] != Word::greater);
  const bool ends_declarator = after == Word::assign || after == Word::semicolon || after == Word::open_brace ||
                               after == Word::colon || after == Word::comma || after == Word::close_paren ||
                               after == Word::open_square;
  if (!certain || !is_identifier(text_[at])) return;
  if (ends_declarator) {
    add(at, {scope_begin(at, until), until}, is_typedef ? Sort::type : Sort::value);
  } else if (after == Word::open_paren && !is_typedef) {
    // Arguments see the name, and parameters do not.
    add(at, {text_.step(at + 1), until}, Sort::value_or_function);
  }
}

}  // namespace fatwood::slicer
