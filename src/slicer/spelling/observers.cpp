#include "slicer/spelling/observers.h"

#include <algorithm>

#include "slicer/cannot_slice.h"

namespace fatwood::slicer {
namespace {

Range live_text(const Declaration& declaration, const Mark& mark) {
  if (mark.need < Need::named || declaration.is_block()) return {};
  return declaration.has_body() && !mark.has_body ? Range{declaration.text.begin, declaration.tail}
                                                  : declaration.own_text();
}

bool is_defined_elsewhere(const Index& index, Word function) {
  const IdList& symbols = index.words[function].in_namespaces;
  return !symbols.empty() && std::ranges::all_of(symbols, [&](SymbolId symbol) {
    return std::ranges::all_of(index.symbols[symbol].declarations, [&](DeclarationId id) {
      return index.declarations[id].kind == Kind::function && !index.declarations[id].has_body();
    });
  });
}

// Whether the token is a whole argument of such a function.
bool is_handed_away(const Index& index, Position at) {
  const Text& text = index.text;
  Position before = text[at - 1] == Word::extension ? at - 2 : at - 1;
  if ((text[before] != Word::comma && text[before] != Word::open_paren) ||
      (text[at + 1] != Word::comma && text[at + 1] != Word::close_paren)) {
    return false;
  }
  while (text[before] != Word::end && text[before] != Word::semicolon && !is_opener(text[before])) {
    before = (is_closer(text[before]) ? text.partner(before) : before) - 1;
  }
  return text[before] == Word::open_paren && is_identifier(text[before - 1]) &&
         is_defined_elsewhere(index, text[before - 1]);
}

// As in `assert(0 && __PRETTY_FUNCTION__)`.
bool is_only_true(const Text& text, Position at) {
  return text[at - 1] == Word::logical_and && text[at - 2] == Word::literal && text[at + 1] == Word::close_paren;
}

// Without a template anywhere in it, a function's name is spelled in one way.
bool may_spell_a_template(const Index& index, const Declaration& declaration) {
  for (ScopeId id = declaration.context; index.scopes[id].is_class; id = index.scopes[id].parent) {
    if (index.declarations[index.scopes[id].declaration].traits.specialization) return true;
  }
  const Traits& traits = declaration.traits;
  return traits.templated || traits.specialization || traits.deduced_type || !declaration.has_body() ||
         index.text.has({declaration.text.begin, declaration.tail}, Word::less) ||
         has_lambda(index.text, declaration.text) ||
         index.text.has({declaration.tail, declaration.text.end}, Word::class_);
}

// Whether the name at that position may be that of a call, and not of a member that a constructor initialises.
bool may_be_called(const Text& text, const Declaration& declaration, Position at) {
  if (at == declaration.name_at) return false;
  if (declaration.name == Word::constructor && declaration.has_body() && at > declaration.tail) {
    Position outer = declaration.tail;
    while (outer < at) outer = text.step(outer);
    if (outer == at) return false;
  }
  Position after = at + 1;
  while (text[after] == Word::close_paren) ++after;
  return text[after] == Word::open_paren || text[after] == Word::less;
}

}  // namespace

std::vector<Position> unused_default_places(const Index& index, const Marker& marks) {
  const Text& text = index.text;
  const Word current = text.words().find("current");
  std::vector<Position> places;
  for (DeclarationId id = 0; current != Word::end && id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    const Range live = live_text(declaration, marks[id]);
    for (Position at = live.begin; at < live.end; ++at) {
      if (text[at] == current && may_be_called(text, declaration, at)) return {};
    }
    if (declaration.name != current || declaration.kind != Kind::function || declaration.traits.user) continue;
    for (Position at = declaration.parameters.begin; at < declaration.parameters.end; ++at) {
      if (text[at - 1] == Word::assign && (text[at + 3] == Word::comma || at + 3 == declaration.parameters.end) &&
          is_listed("__builtin_FILE __builtin_LINE __builtin_source_location", text.spelling(at))) {
        places.push_back(at);
      }
    }
  }
  return places;
}

void refuse_observers_of_columns(const Index& index, const Marker& marks) {
  const Word builtin = index.text.words().find("__builtin_COLUMN");
  const Word location = index.text.words().find("source_location");
  const bool has_location = index.text.words().find("__builtin_source_location") != Word::end;
  if (builtin == Word::end && !has_location) return;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    // The class is kept for the compiler's sake, used or not.
    if (location != Word::end && index.declarations[index.outermost(id)].name == location) continue;
    const Range range = live_text(index.declarations[id], marks[id]);
    if ((builtin != Word::end && index.text.has(range, builtin)) || (has_location && index.text.has(range, location))) {
      throw CannotSlice("the code may ask for the column in which it stands");
    }
  }
}

std::vector<DeclarationId> observers_of_spelling(const Index& index, const Marker& marks) {
  const Word pretty = index.text.words().find("__PRETTY_FUNCTION__");
  std::vector<DeclarationId> found;
  for (DeclarationId id = 0; pretty != Word::end && id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    const Traits& traits = declaration.traits;
    if (traits.is_kernel || (traits.on_device && !traits.on_host)) continue;
    const Range range = live_text(declaration, marks[id]);
    Position at = range.begin;
    while (at < range.end && (index.text[at] != pretty || is_handed_away(index, at) || is_only_true(index.text, at)))
      ++at;
    if (at >= range.end || !may_spell_a_template(index, declaration)) continue;
    if (traits.user || !traits.templated || !declaration.has_body() || index.text[declaration.tail] == Word::try_) {
      throw CannotSlice("__PRETTY_FUNCTION__ may spell a type as unused code first did");
    }
    found.push_back(id);
  }
  return found;
}

}  // namespace fatwood::slicer
