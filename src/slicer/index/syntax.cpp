#include "slicer/index/syntax.h"

#include <array>
#include <string>
#include <tuple>

namespace fatwood::slicer {
namespace {

// Bounds the search for a `>` that never comes.
constexpr std::size_t longest_argument_list = 4096;

std::string_view standard_spelling(std::string_view spelling) {
  constexpr auto alternatives = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"and", "&&"},
      {"or", "||"},
      {"not", "!"},
      {"not_eq", "!="},
      {"bitand", "&"},
      {"bitor", "|"},
      {"xor", "^"},
      {"and_eq", "&="},
      {"or_eq", "|="},
      {"xor_eq", "^="},
      {"compl", "~"},
      {"<:", "["},
      {":>", "]"},
  });
  for (const auto& [alternative, standard] : alternatives) {
    if (spelling == alternative) return standard;
  }
  return spelling;
}

}  // namespace

bool Syntax::opens_arguments(Position less) const {
  const Word before = text_[less - 1];
  if (before == Word::cast || before == Word::template_) return true;
  if (!is_identifier(before)) return false;
  if (text_[less - 2] == Word::template_) return true;
  if (!index_.words[before].is_template) return false;
  const TemplateParameter* parameter = index_.template_parameter(declaration_, before);
  return parameter == nullptr || parameter->is_template || text_[less - 2] == Word::scope;
}

// Taking a body for `Value{}` would join two declarations, so a token that starts none must follow.
bool Syntax::is_value_in_arguments(Position brace) const {
  switch (text_[text_.step(brace)]) {
    case Word::greater:
    case Word::comma:
    case Word::dot:
    case Word::ellipsis:
    case Word::logical_and:
    case Word::logical_or:
    case Word::other_operator:
      return true;
    default:
      return false;
  }
}

Position Syntax::after_arguments(Position less) const {
  std::size_t depth = 1;
  Position at = less + 1;
  for (std::size_t steps = 0; steps < longest_argument_list; ++steps) {
    const Word word = text_[at];
    if (word == Word::end || word == Word::semicolon || is_closer(word)) break;
    if (word == Word::open_brace && !is_value_in_arguments(at)) break;
    // As in `int a = b < c, d = e > f`. Only a template's header has defaults.
    if (word == Word::assign && text_[less - 1] != Word::template_) break;
    if (word == Word::less && opens_arguments(at)) ++depth;
    if (word == Word::greater && --depth == 0) return at + 1;
    at = word == Word::operator_ ? operator_name(at).second : text_.step(at);
  }
  return nowhere;
}

Position Syntax::step(Position at) const {
  if (text_[at] == Word::operator_) return operator_name(at).second;
  if (text_[at] == Word::less && opens_arguments(at)) {
    const Position end = after_arguments(at);
    if (end != nowhere) return end;
  }
  return text_.step(at);
}

Position Syntax::after_attributes(Position at) const {
  for (;;) {
    const Word word = text_[at];
    if ((word == Word::attribute || word == Word::alignas_) && text_[at + 1] == Word::open_paren) {
      at = text_.step(at + 1);
    } else if (word == Word::open_square && text_[at + 1] == Word::open_square) {
      at = text_.step(at);
    } else {
      return at;
    }
  }
}

Position Syntax::after_operand(Position at) const {
  switch (text_[at]) {
    case Word::open_paren:
    case Word::literal:
      return text_.step(at);
    case Word::requires_:
      at = text_[at + 1] == Word::open_paren ? text_.step(at + 1) : at + 1;
      return text_[at] == Word::open_brace ? text_.step(at) : nowhere;
    default:
      const std::optional<Name> operand = name(at);
      if (!operand) return nowhere;
      const Position end = operand->text.end;
      return text_[end] == Word::open_paren ? text_.step(end) : end;  // a built-in trait
  }
}

Position Syntax::after_constraint(Position at) const {
  at = after_operand(at);
  while (text_[at] == Word::logical_and || text_[at] == Word::logical_or) at = after_operand(at + 1);
  return at;
}

std::pair<Word, Position> Syntax::operator_name(Position at) const {
  const Word first = text_[at + 1];
  Position end = at + 2;
  if (first == Word::suffixed_literal) return {Word::literal_operator, end};
  if (first == Word::string) return {Word::literal_operator, is_identifier(text_[end]) ? end + 1 : end};
  if (first == Word::open_paren || first == Word::open_square) {
    if (text_.partner(at + 1) != end++) return {Word::conversion, at + 1};
  } else if (first == Word::greater) {
    const bool shift = text_[end] == Word::greater && text_.spelling({at + 1, end + 1}) == ">>";
    if (shift) ++end;
  } else if (first == Word::new_ || first == Word::delete_) {
    if (text_[end] == Word::open_square && text_[end + 1] == Word::close_square) end += 2;
  } else if (first != Word::comma && first != Word::coroutine &&
             (first < Word::arrow || first > Word::other_operator)) {
    return {Word::conversion, at + 1};
  }
  std::string spelling = "operator";
  for (Position part = at + 1; part < end; ++part) spelling += standard_spelling(text_.spelling(part));
  const Word word = text_.words().find(spelling);
  return {word == Word::end ? Word::conversion : word, end};
}

std::optional<Name> Syntax::name(Position at, bool may_be_expression) const {
  Name result{.text = {at, at}};
  if (text_[at] == Word::scope) ++at;
  for (;;) {
    if (text_[at] == Word::template_ && at != result.text.begin) ++at;
    result.last = at;
    if (text_[at] == Word::operator_) {
      std::tie(result.word, at) = operator_name(at);
    } else if (text_[at] == Word::tilde && is_identifier(text_[at + 1])) {
      result.word = Word::destructor;
      at += 2;
    } else if (text_[at] == Word::decltype_ && text_[at + 1] == Word::open_paren && at == result.text.begin) {
      result.word = Word::decltype_;
      at = text_.step(at + 1);
    } else if (is_identifier(text_[at])) {
      result.word = text_[at++];
    } else {
      return std::nullopt;
    }
    result.has_arguments = text_[at] == Word::less && (!may_be_expression || opens_arguments(at));
    result.arguments = {};
    if (result.has_arguments) {
      const Position end = after_arguments(at);
      if (end == nowhere) return std::nullopt;
      result.arguments = {at + 1, end - 1};
      at = end;
    }
    if (text_[at] != Word::scope || text_[at + 1] == Word::star || text_[result.last] == Word::operator_) break;
    ++at;
  }
  result.text.end = at;
  return result;
}

std::optional<NamedType> Syntax::named_type(Position at) const {
  NamedType type;
  const auto is_prefix = [](Word word) {
    return is_cv(word) || word == Word::class_ || word == Word::enum_ || word == Word::typename_;
  };
  for (at = after_attributes(at); is_prefix(text_[at]); ++at) type.is_const |= text_[at] == Word::const_;
  const std::optional<Name> found = name(at);
  if (!found || !is_identifier(text_[found->last])) return std::nullopt;
  type.name = *found;
  for (at = found->text.end; is_cv(text_[at]) || is_pointer_operator(text_[at]); ++at) {
    type.is_const |= text_[at] == Word::const_;
    type.is_pointer |= text_[at] == Word::star;
    type.is_lvalue_reference |= text_[at] == Word::ampersand;
    type.is_rvalue_reference |= text_[at] == Word::logical_and;
  }
  type.end = at;
  return type;
}

std::vector<Range> Syntax::split_list(Range list) const {
  std::vector<Range> items;
  if (list.empty()) return items;
  Position begin = list.begin;
  for (Position at = list.begin; at < list.end; at = step(at)) {
    if (text_[at] != Word::comma) continue;
    items.push_back({begin, at});
    begin = at + 1;
  }
  items.push_back({begin, list.end});
  return items;
}

// The name is the last identifier, if a whole type stands before it.
Parameter Syntax::parameter(Range item, bool of_template) const {
  Parameter result{.text = item};
  bool has_type = false;
  for (Position at = after_attributes(item.begin); at < item.end; at = after_attributes(step(at))) {
    const Word word = text_[at];
    if (word == Word::assign) {
      result.text.end = at;
      result.has_default = true;
      break;
    }
    result.is_pack |= word == Word::ellipsis;
    const Word next = text_[at + 1];
    if (is_identifier(word) && has_type && text_[at - 1] != Word::scope && text_[at - 1] != Word::template_ &&
        next != Word::scope && next != Word::less) {
      result.name = at;
    }
    has_type |= is_identifier(word) || is_type_keyword(word) || word == Word::decltype_ ||
                (of_template && (word == Word::class_ || word == Word::typename_));
  }
  return result;
}

std::vector<Parameter> Syntax::parameters(Range list) const {
  std::vector<Parameter> result;
  if (list.end == list.begin + 1 && text_[list.begin] == Word::void_) return result;
  bool after_less = false;
  for (const Range item : split_list(list)) {
    Parameter next = parameter(item, false);
    // A default may use a template that its class declares later, so that `<` is not known to open arguments.
    if (after_less && !next.has_default) next = {.text = item, .has_default = true, .in_doubt = true};
    for (Position at = next.text.end; at < item.end; at = step(at)) {
      after_less |= text_[at] == Word::less && step(at) == at + 1;
    }
    result.push_back(next);
  }
  return result;
}

std::vector<Parameter> Syntax::template_parameters(Range list) const {
  std::vector<Parameter> result;
  for (const Range item : split_list(list)) result.push_back(parameter(item, true));
  return result;
}

}  // namespace fatwood::slicer
