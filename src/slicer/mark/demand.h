#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "slicer/index/index.h"

namespace fatwood::slicer {

// How much live text asks of a declaration. The first three steps are proved; the last two are guesses,
// which decide only bodies.
enum class Need : std::uint8_t {
  nothing,
  mentioned,  // its name must be declared, but no expression can have its type or call it
  named,      // an expression may depend on all that it declares
  held,       // code that is likely to run handles objects of its type
  used,       // such code calls it, or makes an object of its type by name
};

// Bit n is set if some call passes n arguments. The last bit stands for that many or more.
using ArgumentCounts = std::uint32_t;
inline constexpr ArgumentCounts any_count = ~ArgumentCounts{0};
[[nodiscard]] constexpr ArgumentCounts counts_between(std::size_t least, std::size_t most) {
  constexpr std::size_t last = 31;
  return (any_count << (least < last ? least : last)) & (any_count >> (most < last ? last - most : 0));
}

struct Use {
  Need need = Need::named;
  ArgumentCounts counts = any_count;
  Position horizon = nowhere;  // text that is no template finds only what is declared before this
  DeclarationId by = none;     // none for the compiler itself
};

// The sum of the uses of one symbol, or of one word in one role.
struct Want {
  Need need = Need::nothing;
  ArgumentCounts counts = 0;
  Position named_horizon = 0;
  Position used_horizon = 0;
  DeclarationId named_by = none;
  DeclarationId used_by = none;

  // Returns whether the use adds anything.
  bool add(const Use& use);
  [[nodiscard]] Need need_at(Position declared) const {
    return declared < used_horizon ? need : declared < named_horizon ? std::min(need, Need::named) : Need::nothing;
  }
};

// How a name is called, anywhere in live text. It bounds the conversions that overload resolution can try.
struct CallShape {
  bool uncalled = false;  // its address may be taken, which exposes every overload's parameters
  bool braced = false;    // an argument is a braced list
  std::uint8_t template_arguments = 0;
};

struct WordDemand {
  Want as_member;
  Want by_arguments;
  Want as_friend;
  CallShape shape;
  bool is_queued = false;
};

// What live text has asked for so far, and which of it is new.
class Demand {
 public:
  explicit Demand(const Index& index)
      : symbols_(index.symbols.size()),
        queued_(symbols_.size()),
        exposed_(symbols_.size()),
        words_(index.text.words()) {}

  void want_symbol(SymbolId symbol, const Use& use);
  void want_member(Word name, const Use& use) { note(name, words_[name].as_member.add(use)); }
  void want_by_arguments(Word name, const Use& use);
  void want_friends(Word name, const Use& use) { note(name, words_[name].as_friend.add(use)); }
  void add_shape(Word name, const CallShape& shape);
  void expose(SymbolId symbol) { exposed_[symbol] = true; }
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

  std::vector<Want> symbols_;
  std::vector<bool> queued_;
  std::vector<bool> exposed_;
  PerWord<WordDemand> words_;
  std::vector<SymbolId> new_symbols_;
  std::vector<Word> new_words_;
};

}  // namespace fatwood::slicer
