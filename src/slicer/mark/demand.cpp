#include "slicer/mark/demand.h"

#include <algorithm>
#include <utility>

namespace fatwood::slicer {

bool Want::add(const Want& other) {
  const bool is_first = need == Need::nothing;
  if (!is_first && other.need <= need && other.horizon <= horizon) return false;
  horizon = is_first ? other.horizon : std::max(horizon, other.horizon);
  need = std::max(need, other.need);
  by = other.by;
  return true;
}

void Demand::add(const References& references, DeclarationId by, std::span<const Position> mentions) {
  for (const Reference& reference : references.list) {
    const bool is_mention = std::ranges::find(mentions, reference.at) != mentions.end();
    const Want want{is_mention ? Need::mentioned : Need::named, by, references.horizon};
    WordDemand& word = words_[reference.name];
    switch (reference.role) {
      case Reference::Role::symbol:
        if (reference.call.shape.uncalled) exposed_[reference.target] = true;
        want_symbol(reference.target, {want.need, by});
        break;
      case Reference::Role::member:
        note(reference.name, word.as_member.add(want));
        word.member_shape.add(reference.call.shape);
        break;
      case Reference::Role::doubtful_member:
        note(reference.name, word.as_member.add({Need::named, by, want.horizon}));
        break;
      case Reference::Role::by_arguments:
        note(reference.name, word.by_arguments.add(want));
        want_friends(reference.name, {want.need, by});
        break;
      case Reference::Role::anywhere:
        want_everywhere(reference.name, by);
        break;
      case Reference::Role::shape:
        word.shape.add(reference.call.shape);
        break;
      case Reference::Role::nomination:
        break;
    }
  }
}

void Demand::want_symbol(SymbolId symbol, const Want& want) {
  if (symbols_[symbol].add(want)) queue(symbol);
}

void Demand::want_everywhere(Word name, DeclarationId by) {
  WordDemand& word = words_[name];
  if (name == Word::end || std::exchange(word.is_wanted_everywhere, true)) return;
  const Want want{Need::named, by};
  word.as_member.add(want);
  word.as_friend.add(want);
  word.shape.uncalled = true;
  note(name, true);
  for (const SymbolId symbol : index_.words[name].in_namespaces) want_symbol(symbol, want);
}

void Demand::queue(SymbolId symbol) {
  if (queued_[symbol]) return;
  queued_[symbol] = true;
  new_symbols_.push_back(symbol);
}

void Demand::note(Word name, bool changed) {
  if (!changed || words_[name].is_queued) return;
  words_[name].is_queued = true;
  new_words_.push_back(name);
}

SymbolId Demand::take_symbol() {
  if (new_symbols_.empty()) return none;
  const SymbolId symbol = new_symbols_.back();
  new_symbols_.pop_back();
  queued_[symbol] = false;
  return symbol;
}

Word Demand::take_word() {
  if (new_words_.empty()) return Word::end;
  const Word name = new_words_.back();
  new_words_.pop_back();
  words_[name].is_queued = false;
  return name;
}

}  // namespace fatwood::slicer
