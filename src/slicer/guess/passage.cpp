#include "slicer/guess/passage.h"

#include <algorithm>
#include <array>
#include <string>

namespace fatwood::slicer {
namespace {

// The operators that a token may call besides its own. `>>` is two tokens, and C++20 rewrites comparisons.
struct Implied {
  std::string_view token;
  std::string_view operators;
};
constexpr std::array<Implied, 18> implied{{
    {"(", "()"},
    {"[", "[]"},
    {"<", "<=>"},
    {">", "<=>"},
    {"<=", "<=>"},
    {">=", "<=>"},
    {"==", "<=>"},
    {"!=", "== <=>"},
    {"for", "!= == ++ *"},
    {"not", "!"},
    {"and", "&&"},
    {"or", "||"},
    {"new", "new[] delete delete[]"},
    {"delete", "delete[]"},
    {"co_return", "co_await"},
    {"co_yield", "co_await"},
    {"xor", "^"},
    {"not_eq", "!= =="},
}};

// `A*`, `A::f` and `shared_ptr<A>` make no A, and `A&` is at most copied.
Grade grade_at(const Text& text, const Syntax& syntax, Position name) {
  Position before = name - 1;
  while (text[before] == Word::scope || is_cv(text[before]) ||
         (is_identifier(text[before]) && text[before + 1] == Word::scope)) {
    --before;
  }
  Position after = text[name + 1] == Word::less ? syntax.step(name + 1) : name + 1;
  while (is_cv(text[after])) ++after;
  if (text[after] == Word::scope || text[after] == Word::star) return Grade::pointed;
  if (is_pointer_operator(text[after])) return Grade::held;
  if (text[before] != Word::less || !is_identifier(text[before - 1])) return Grade::made;
  const std::string_view holder = text.words().spelling(text[before - 1]);
  if (!holder.ends_with("_ptr")) return Grade::made;
  // These leave the deleting to whoever made the object.
  return is_listed("shared_ptr weak_ptr", holder) ? Grade::pointed : Grade::owned;
}

struct Unevaluated {
  Range text;
  bool gives_type = false;
};

bool evaluates_nothing(const Text& text, Position keyword) {
  const Word word = text[keyword];
  return word == Word::decltype_ || word == Word::static_assert_ || word == Word::alignas_ ||
         ((word == Word::noexcept_ || word == Word::other_keyword) &&
          is_listed("noexcept sizeof alignof __alignof__", text.spelling(keyword)));
}

// Whether the qualified name that ends here follows a `&`.
bool may_be_address(const Text& text, Position name) {
  constexpr Position longest_name = 64;
  int depth = 0;
  for (Position at = name - 1; at > 0 && name - at < longest_name; --at) {
    const Word word = text[at];
    depth += word == Word::greater ? 1 : word == Word::less ? -1 : 0;
    if (depth < 0) return false;
    if (depth > 0 || word == Word::less || word == Word::scope || word == Word::template_ || is_identifier(word))
      continue;
    return word == Word::ampersand;
  }
  return true;
}

bool has_braced_return(const Text& text, Range body) {
  for (Position at = body.begin; at < body.end; ++at) {
    if (text[at] == Word::other_keyword && text[at + 1] == Word::open_brace && text.spelling(at) == "return") {
      return true;
    }
  }
  return false;
}

}  // namespace

Passages::Passages(const Index& index, Scanner& scanner)
    : index_(index),
      text_(index.text),
      scanner_(scanner),
      types_(index.declarations.size()),
      passed_(index.text.words()) {
  constexpr std::size_t keyword = std::string_view("operator").size();
  std::size_t number = 0;
  for_each_listed(operator_names, [&](std::string_view name) { by_token_[name.substr(keyword)].set(number++); });
  const auto own = by_token_;
  for (const Implied& entry : implied) {
    for_each_listed(entry.operators, [&](std::string_view name) { by_token_[entry.token] |= own.at(name); });
  }
}

void Passages::note_operator(const Declaration& declaration, Position at, Passage& passage) const {
  const Word word = text_[at];
  const Word before = text_[at - 1];
  const bool may_call = (word >= Word::arrow && word <= Word::other_operator) || word == Word::open_paren ||
                        word == Word::open_square || word == Word::comma || word == Word::for_ || word == Word::new_ ||
                        word == Word::delete_ || word == Word::coroutine;
  if (!may_call || before == Word::operator_ || (word == Word::less && index_.words[before].is_template)) return;
  const bool follows_type = is_cv(before) || is_type_keyword(before) || index_.words[before].is_class ||
                            before == Word::greater || index_.template_parameter(declaration, before) != nullptr;
  const Word after = text_[at + 1];
  const bool ends_type = is_closer(after) || after == Word::greater || after == Word::comma || is_cv(after);
  if (is_pointer_operator(word) && (ends_type || (follows_type && before != Word::greater))) return;
  const bool shifts = word == Word::greater && after == Word::greater;
  const auto found = by_token_.find(shifts ? ">>" : text_.spelling(at));
  if (found == by_token_.end()) return;
  const bool follows_operand = is_identifier(before) || is_closer(before) || before == Word::this_ ||
                               before == Word::greater || (before >= Word::literal && before <= Word::suffixed_literal);
  const bool has_two_forms = is_listed("* & + -", found->first);
  if (!has_two_forms || follows_operand) passage.binary |= found->second;
  if (!has_two_forms || !follows_operand || before == Word::close_paren || before == Word::close_brace) {
    passage.unary |= found->second;
  }
}

void Passages::read(DeclarationId id, Range range, bool runs, Passage& passage) {
  if (range.empty()) return;
  const Declaration& declaration = index_.declarations[id];
  std::vector<Unevaluated> operands;
  bool is_test = false;
  for (Position at = range.begin; at < range.end; ++at) {
    const Word word = text_[at];
    const bool is_evaluated = operands.empty() || at >= operands.back().text.end;
    if (is_evaluated && text_[at + 1] == Word::open_paren && evaluates_nothing(text_, at)) {
      operands.push_back({{at, text_.step(at + 1)}, word == Word::decltype_});
    }
    const bool is_code =
        declaration.kind != Kind::function || at >= declaration.tail ||
        (declaration.least_arguments < declaration.most_arguments && declaration.parameters.contains(at));
    if (runs && is_evaluated && is_code) note_operator(declaration, at, passage);
    if (is_identifier(word)) {
      if (text_[at - 1] == Word::scope && !is_test && is_evaluated) passed_[word] = 1;
    } else if (word != Word::scope) {
      is_test =
          (word == Word::other_keyword || word == Word::other_operator) && is_listed("case == !=", text_.spelling(at));
    }
  }

  const Syntax syntax(index_, declaration);
  auto operand = operands.begin();
  using enum Reference::Role;
  for (const Reference& reference : scanner_.scan(id, range).list) {
    if (reference.role == doubtful_member || reference.role == shape || reference.role == nomination) continue;
    while (operand != operands.end() && operand->text.end <= reference.at) ++operand;
    const bool is_evaluated = operand == operands.end() || !operand->text.contains(reference.at);
    if (!is_evaluated && !operand->gives_type) continue;
    Mention mention{reference, grade_at(text_, syntax, reference.at), runs && is_evaluated};
    // `typename T::type` and `T::value` are no member functions, whose address needs a `&`.
    if (reference.role == member && reference.call.shape.uncalled && !may_be_address(text_, reference.at)) {
      mention.reference.call.counts = 0;
      mention.decays = mention.runs;
    }
    passage.mentions.push_back(mention);
  }
}

Passage Passages::code_of(DeclarationId id) {
  const Declaration& declaration = index_.declarations[id];
  Passage passage;
  if (declaration.kind == Kind::class_definition) {
    read(id, {declaration.text.begin, declaration.brace}, true, passage);
    read(id, {text_.step(declaration.brace), declaration.text.end}, true, passage);
    return passage;
  }
  read(id, declaration.text, true, passage);
  if (declaration.kind != Kind::function || declaration.traits.may_be_object) return passage;
  // A signature only handles objects, unless they are written as `return {...}` or by a default argument.
  std::vector<Range> defaults;
  for (const Range parameter : Syntax(index_, declaration).split_list(declaration.parameters)) {
    if (text_.has(parameter, Word::assign)) defaults.push_back(parameter);
  }
  const bool makes_result = has_braced_return(text_, {declaration.tail, declaration.text.end});
  for (Mention& mention : passage.mentions) {
    const Position at = mention.reference.at;
    if (at >= declaration.tail || (makes_result && !declaration.parameters.contains(at))) continue;
    if (std::ranges::any_of(defaults, [&](Range range) { return range.contains(at); })) continue;
    mention.grade = std::min(mention.grade, Grade::held);
    mention.runs = false;
  }
  return passage;
}

const Passage& Passages::parameters_of(DeclarationId function) {
  const auto [entry, added] = parameters_.try_emplace(function);
  Passage& passage = entry->second;
  if (!added) return passage;
  read(function, index_.declarations[function].parameters, false, passage);
  // A reference binds the temporary that a braced list makes.
  for (Mention& mention : passage.mentions) {
    if (mention.grade == Grade::held) mention.grade = Grade::made;
  }
  return passage;
}

const Passage& Passages::type_of(DeclarationId id) {
  if (types_[id]) return *types_[id];
  Passage& passage = *(types_[id] = std::make_unique<Passage>());
  const Declaration& declaration = index_.declarations[id];
  const auto add = [&](Range range) { read(id, range, false, passage); };
  const Range all = declaration.text;
  if (declaration.kind == Kind::class_definition || declaration.kind == Kind::class_declaration) {
    add({all.begin, declaration.specifiers});
    add(declaration.parameters);
  } else if (declaration.kind == Kind::function) {
    add({declaration.specifiers, declaration.parameters.begin});
    add({declaration.parameters.end, declaration.traits.deduced_type ? all.end : std::min(declaration.tail, all.end)});
  } else if (declaration.kind == Kind::variable && !declaration.traits.deduced_type &&
             !declaration.parameters.empty()) {
    add({all.begin, declaration.parameters.begin});
  } else {
    add(all);
  }
  return passage;
}

}  // namespace fatwood::slicer
