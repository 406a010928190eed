#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "slicer/scan/scanner.h"

namespace fatwood::slicer {

// How far code goes with objects of a class.
enum class Grade : std::uint8_t {
  absent,
  pointed,  // it calls their members
  owned,    // it deletes them too
  held,     // it copies and converts them too
  made,     // it runs any constructor
};

struct Mention {
  Reference reference;
  Grade grade = Grade::made;  // if it is a type
  bool runs = true;           // if it is a function
  bool decays = false;        // `A<T>::f`, without a call or a `&`, can still be a static function
};

// What a stretch of text spells.
struct Passage {
  std::vector<Mention> mentions;
  Operators unary;
  Operators binary;
};

// Reads declarations for the guess.
class Passages {
 public:
  Passages(const Index& index, Scanner& scanner);

  // All that runs with a function or an initialiser.
  [[nodiscard]] Passage code_of(DeclarationId id);
  // What names the type of a variable, an alias or a function's result, or the bases of a class. None of it runs.
  [[nodiscard]] const Passage& type_of(DeclarationId id);
  [[nodiscard]] const Passage& parameters_of(DeclarationId function);

  // Whether a passage so far has used a qualified name that ends in this word as a value, and not only tested for it.
  [[nodiscard]] bool has_passed(Word enumerator) const { return passed_[enumerator] != 0; }

 private:
  void read(DeclarationId id, Range range, bool runs, Passage& passage);
  void note_operator(const Declaration& declaration, Position at, Passage& passage) const;

  const Index& index_;
  const Text& text_;
  Scanner& scanner_;
  std::unordered_map<std::string_view, Operators> by_token_;
  LargeVector<std::unique_ptr<Passage>> types_;  // by declaration
  std::unordered_map<DeclarationId, Passage> parameters_;
  PerWord<std::uint8_t> passed_;
};

}  // namespace fatwood::slicer
