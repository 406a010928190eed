#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "slicer/scan/scanner.h"

namespace fatwood::slicer {

// How much live text asks of a declaration. The last step is a guess, and decides only a function's body.
enum class Need : std::uint8_t {
  nothing,
  mentioned,  // its name must be declared, but no expression can have its type or call it
  named,      // an expression may depend on all that it declares
  called,
};

// The uses of one symbol, or of one word in one role.
struct Want {
  Need need = Need::nothing;
  DeclarationId by = none;     // none for the compiler itself
  Position horizon = nowhere;  // it asks only for what is declared before this

  // Returns whether the other adds anything.
  bool add(const Want& other);
  [[nodiscard]] Need need_at(Position declared) const { return declared < horizon ? need : Need::nothing; }
};

struct WordDemand {
  Want as_member;
  Want by_arguments;
  Want as_friend;
  CallShape shape;         // for all its declarations
  CallShape member_shape;  // and more for members
  bool is_wanted_everywhere = false;
  bool is_queued = false;
};

// What live text has asked for so far, and which of it is new.
class Demand {
 public:
  explicit Demand(const Index& index)
      : index_(index),
        symbols_(index.symbols.size()),
        queued_(symbols_.size()),
        exposed_(symbols_.size()),
        words_(index.text.words()) {}

  // The names at the positions in `mentions` ask only for Need::mentioned.
  void add(const References& references, DeclarationId by, std::span<const Position> mentions);
  void want_symbol(SymbolId symbol, const Want& want);
  void want_friends(Word name, const Want& want) { note(name, words_[name].as_friend.add(want)); }
  void want_everywhere(Word name, DeclarationId by);
  void queue(SymbolId symbol);

  [[nodiscard]] const Want& of(SymbolId symbol) const { return symbols_[symbol]; }
  [[nodiscard]] const WordDemand& of(Word name) const { return words_[name]; }

  // Whether the address of a function of this symbol may be taken.
  [[nodiscard]] bool is_exposed(SymbolId symbol) const { return exposed_[symbol]; }

  // These give none and Word::end when nothing is new.
  SymbolId take_symbol();
  Word take_word();

 private:
  void note(Word name, bool changed);

  const Index& index_;
  LargeVector<Want> symbols_;
  std::vector<bool> queued_;
  std::vector<bool> exposed_;
  PerWord<WordDemand> words_;
  std::vector<SymbolId> new_symbols_;
  std::vector<Word> new_words_;
};

}  // namespace fatwood::slicer
