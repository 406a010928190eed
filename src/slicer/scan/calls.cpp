#include "slicer/scan/calls.h"

#include <algorithm>

namespace fatwood::slicer {

void CallShape::add(const CallShape& other) {
  uncalled |= other.uncalled;
  braced |= other.braced;
  selected |= other.selected;
  template_arguments = std::max(template_arguments, other.template_arguments);
}

Call read_call(const Text& text, const Syntax& syntax, Position after_name) {
  Call call;
  Position paren = after_name;
  if (text[paren] == Word::less) {
    paren = syntax.after_arguments(paren);
    if (text[paren] == Word::open_paren) {
      const Range arguments{after_name + 1, paren - 1};
      const std::size_t count = text.has(arguments, Word::ellipsis) ? any_number : syntax.split_list(arguments).size();
      call.shape.template_arguments = static_cast<std::uint8_t>(std::min<std::size_t>(count, any_number));
    }
  }
  if (text[paren] != Word::open_paren) {
    call.shape.uncalled = true;
    call.may_be_call = paren == nowhere || (text[paren + 1] == Word::less && text.spelling(paren) == "<<");
    return call;
  }
  // A comma after a `<` may separate template arguments, so it only raises the upper bound.
  const Position close = text.partner(paren);
  std::size_t most = close == paren + 1 ? 0 : 1;
  std::size_t least = most;
  bool after_less = false;
  for (Position at = paren + 1; at < close; at = text.step(at)) {
    const Word word = text[at];
    call.shape.braced |= word == Word::open_brace && (at == paren + 1 || text[at - 1] == Word::comma);
    after_less |= word == Word::less;
    if (word == Word::comma) {
      ++most;
      least += after_less ? 0 : 1;
    } else if (word == Word::ellipsis) {
      most += any_number;
      least -= least > 0 ? 1 : 0;
    }
  }
  call.counts = counts_between(least, most);
  return call;
}

bool may_begin_lambda(const Text& text, Position square) {
  if (text[square] != Word::open_square || text[square + 1] == Word::open_square) return false;
  const Word before = text[square - 1];
  return !is_identifier(before) && !is_type_keyword(before) && before != Word::open_square &&
         before != Word::operator_ && before != Word::new_ && before != Word::delete_ && before != Word::string;
}

bool has_lambda(const Text& text, Range range) {
  for (Position at = range.begin; at < range.end; ++at) {
    if (!may_begin_lambda(text, at)) continue;
    const Word after = text[text.step(at)];
    if (after == Word::open_paren || after == Word::open_brace || after == Word::less) return true;
  }
  return false;
}

bool has_template_lambda(const Text& text, Range range) {
  for (Position at = range.begin; at < range.end; ++at) {
    if (may_begin_lambda(text, at) && text[text.step(at)] == Word::less) return true;
  }
  return false;
}

bool has_generic_lambda(const Text& text, Range range) {
  for (Position at = range.begin; at < range.end; ++at) {
    if (!may_begin_lambda(text, at)) continue;
    Position after = text.step(at);
    if (text[after] == Word::less) return true;
    while (text[after] == Word::attribute || text[after] == Word::open_square) {
      after = text.step(text[after] == Word::attribute ? after + 1 : after);
    }
    if (text[after] == Word::open_paren && text.has({after, text.partner(after)}, Word::auto_)) return true;
  }
  return false;
}

}  // namespace fatwood::slicer
