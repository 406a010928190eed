#include "slicer/mark/mentions.h"

#include <algorithm>

namespace fatwood::slicer {
namespace {

constexpr int deepest_mention = 8;

class MentionFinder {
 public:
  MentionFinder(const Index& index, Lookup& lookup, const Declaration& declaration, bool deep)
      : index_(index),
        text_(index.text),
        lookup_(lookup),
        declaration_(declaration),
        syntax_(index, declaration),
        deep_(deep) {}

  void add_type(Position at, int depth = 0) {
    const std::optional<NamedType> type = syntax_.named_type(at);
    if (!type || text_[type->end] == Word::open_paren || text_[type->end] == Word::open_brace ||
        text_[type->end] == Word::scope || text_[type->end + 1] == Word::open_square) {
      return;
    }
    const SymbolId symbol = lookup_.type_of(declaration_, type->name, deep_ && !type->name.has_arguments);
    if (symbol == none) return;
    found.push_back(type->name.last);
    if (!deep_ || depth == deepest_mention || inspects_arguments(symbol)) return;
    for (const Range argument : syntax_.split_list(type->name.arguments)) add_type(argument.begin, depth + 1);
  }

  std::vector<Position> found;

 private:
  // Whether naming the template can already ask something about its arguments, in a default or a constraint.
  [[nodiscard]] bool inspects_arguments(SymbolId symbol) const {
    const IdList& list = index_.symbols[symbol].declarations;
    return std::any_of(list.begin(), list.end(), [&](DeclarationId id) {
      const Declaration& head = index_.declarations[id];
      if (head.traits.specialization || head.kind == Kind::deduction_guide) return false;
      for (Position at = head.text.begin; at < head.specifiers; ++at) {
        const Word word = text_[at];
        const bool reaches_in = word == Word::scope && (text_[at - 1] == Word::greater ||
                                                        index_.template_parameter(head, text_[at - 1]) != nullptr);
        if (reaches_in || is_opener(word) || word == Word::requires_ || index_.words[word].is_computed) return true;
      }
      return false;
    });
  }

  const Index& index_;
  const Text& text_;
  Lookup& lookup_;
  const Declaration& declaration_;
  Syntax syntax_;
  bool deep_;
};

}  // namespace

std::vector<Position> mentions_in(const Index& index, Lookup& lookup, const Declaration& declaration,
                                  bool never_considered) {
  MentionFinder finder(index, lookup, declaration, never_considered);
  if (declaration.kind == Kind::using_declaration) return {declaration.type.end - 1};
  // An overrider may return a pointer to a derived class, which the compiler checks.
  const bool may_be_covariant = declaration.kind == Kind::function && never_considered && declaration.traits.indirect;
  if (!declaration.type.empty() && !may_be_covariant) finder.add_type(declaration.type.begin);
  if (declaration.kind == Kind::function) {
    for (const Parameter& parameter : Syntax(index, declaration).parameters(declaration.parameters)) {
      if (!parameter.has_default) finder.add_type(parameter.text.begin);
    }
  }
  return finder.found;
}

}  // namespace fatwood::slicer
