#include "slicer/mark/dependents.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "slicer/scan/calls.h"

namespace fatwood::slicer {
namespace {

// Text mostly uses what stands before it, so a few passes do. The bound keeps the time linear.
constexpr int most_passes = 32;

class Search {
 public:
  Search(const Index& index, const TextToSearch& text_of)
      : index_(index),
        text_(index.text),
        text_of_(text_of),
        leads_(text_.words()),
        states_(index.declarations.size()) {}

  void add_name(Word name, Position from = 1) {
    if (!is_identifier(name) || (leads_[name] != 0 && leads_[name] <= from)) return;
    leads_[name] = from;
    has_grown_ = true;
  }

  void add(DeclarationId id, bool passes_on) {
    if (states_[id] == State::apart) result_.list.push_back(id);
    const State before = std::exchange(states_[id], passes_on ? State::passes_on : State::uses);
    if (!passes_on || before == State::passes_on) return;
    result_.passing_on.push_back(id);
    const DeclarationId outer = index_.outermost(id);
    if (outer == id) return pass_on(id);
    add(outer, true);
  }

  Dependents run() {
    for (int pass = 0; std::exchange(has_grown_, false); ++pass) {
      result_.is_open |= pass == most_passes;
      if (pass == most_passes) break;
      for (DeclarationId id = 0; id < states_.size(); ++id) {
        if (states_[id] != State::passes_on && !index_.declarations[id].is_block()) read(id);
      }
    }
    return std::move(result_);
  }

 private:
  enum class State : std::uint8_t { apart, uses, passes_on };

  void read(DeclarationId id) {
    const Declaration& declaration = index_.declarations[id];
    const Range range = text_of_(id);
    for (Position at = range.begin; at < range.end; ++at) {
      if (leads_[text_[at]] == 0 || (at == declaration.name_at && !declaration.traits.instantiation)) continue;
      if (at < leads_[text_[at]] && !may_be_launched(at)) continue;
      // An ordinary function has instantiated all that its body needs, whoever calls it.
      const Traits& traits = declaration.traits;
      return add(id, !declaration.has_body() || at < declaration.tail || traits.templated || traits.deduced_type ||
                         has_generic_lambda(text_, range));
    }
  }

  // Whether `<<<` comes before the statement ends.
  [[nodiscard]] bool may_be_launched(Position name) const {
    constexpr Position longest_arguments = 256;
    for (Position at = name + 1; at < name + longest_arguments; at = text_.step(at)) {
      if (text_[at] == Word::semicolon || text_[at] == Word::end || is_closer(text_[at])) return false;
      if (text_.spelling({at, at + 2}).starts_with("<<<")) return true;
    }
    return true;
  }

  std::size_t add_classes_in(Range range) {
    std::size_t count = 0;
    for (Position at = range.begin; at < range.end; ++at) {
      if (!is_identifier(text_[at]) || !index_.words[text_[at]].is_class) continue;
      add_name(text_[at]);
      ++count;
    }
    return count;
  }

  // Members use each other without the name of their class, so a class counts as a whole.
  void pass_on(DeclarationId id) {
    const Declaration& declaration = index_.declarations[id];
    for (DeclarationId member = id + 1; member < declaration.next; ++member) {
      if (text_of_(member).empty()) continue;
      add(member, true);
      // A friend can be called without its class.
      const Declaration& inner = index_.declarations[member];
      if (inner.traits.is_friend && inner.has_body() && !is_operator_name(inner.name)) add_name(inner.name);
    }
    if (declaration.traits.owner_in_doubt) add_classes_in(declaration.qualifier);
    if (index_.scopes[declaration.context].is_class) return add_owner_of(declaration);
    const Word name = declaration.name;
    add_name(name);
    if (declaration.traits.compound) add_further_names(id);
    result_.is_open |= declaration.kind == Kind::unparsed && text_.has(declaration.text, Word::template_);
    const bool is_implicit = is_operator_name(name) || name == Word::literal_operator || name == Word::begin_ ||
                             name == Word::end_ || name == Word::get_;
    if (declaration.kind == Kind::function && is_implicit) {
      result_.is_open |= add_classes_in(declaration.parameters) == 0 && declaration.traits.templated;
    }
  }

  // Of a member that is defined outside its class, which may be any of a template's specialisations.
  void add_owner_of(const Declaration& member) {
    const DeclarationId owner = index_.scopes[member.context].declaration;
    add(owner, true);
    const SymbolId symbol = index_.declarations[owner].symbol;
    if (symbol == none || !member.traits.owner_in_doubt) return;
    for (const DeclarationId id : index_.symbols[symbol].declarations) add(id, true);
  }

  void add_further_names(DeclarationId id) {
    const Declaration& declaration = index_.declarations[id];
    const Position begin = declaration.brace == nowhere ? declaration.text.begin : text_.step(declaration.brace);
    for (Position at = begin; at < declaration.text.end; ++at) {
      const SymbolId symbol = is_identifier(text_[at]) ? index_.find(declaration.context, text_[at]) : none;
      if (symbol != none && std::ranges::binary_search(index_.symbols[symbol].declarations, id)) add_name(text_[at]);
    }
  }

  const Index& index_;
  const Text& text_;
  const TextToSearch& text_of_;
  PerWord<Position> leads_;  // from where each does; 0 if nowhere
  std::vector<State> states_;
  bool has_grown_ = false;
  Dependents result_;
};

}  // namespace

Dependents dependents_of(const Index& index, std::span<const DeclarationId> seeds, std::span<const Word> names,
                         const TextToSearch& text_of, std::span<const DeclarationId> kernels) {
  if (seeds.empty() && names.empty() && kernels.empty()) return {};
  Search search(index, text_of);
  for (const DeclarationId id : seeds) search.add(id, index.declarations[id].traits.templated);
  for (const Word name : names) search.add_name(name);
  for (const DeclarationId id : kernels)
    search.add_name(index.declarations[id].name, index.declarations[id].text.begin);
  return search.run();
}

}  // namespace fatwood::slicer
