#include "slicer/mark/demand.h"

namespace fatwood::slicer {

bool Want::add(const Use& use) {
  bool changed = false;
  if (use.horizon > named_horizon || (use.need > need && need < Need::named)) {
    named_horizon = std::max(named_horizon, use.horizon);
    named_by = use.by;
    changed = true;
  }
  if (use.need >= Need::held && (use.need > need || use.horizon > used_horizon || (use.counts & ~counts) != 0)) {
    used_horizon = std::max(used_horizon, use.horizon);
    counts |= use.counts;
    if (use.need >= need) used_by = use.by;
    changed = true;
  }
  need = std::max(need, use.need);
  return changed;
}

void Demand::want_symbol(SymbolId symbol, const Use& use) {
  if (symbols_[symbol].add({use.need, use.counts, nowhere, use.by})) queue(symbol);
}

void Demand::want_by_arguments(Word name, const Use& use) {
  note(name, words_[name].by_arguments.add(use));
  want_friends(name, use);
}

void Demand::add_shape(Word name, const CallShape& shape) {
  CallShape& sum = words_[name].shape;
  sum.uncalled |= shape.uncalled;
  sum.braced |= shape.braced;
  sum.template_arguments = std::max(sum.template_arguments, shape.template_arguments);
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
