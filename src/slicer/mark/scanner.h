#pragma once

#include <span>
#include <utility>
#include <vector>

#include "slicer/index/lookup.h"
#include "slicer/mark/demand.h"
#include "slicer/mark/locals.h"

namespace fatwood::slicer {

// Turns the names that live text spells into demand for every declaration that lookup could reach.
class Scanner {
 public:
  Scanner(const Index& index, Lookup& lookup, Demand& demand)
      : index_(index), lookup_(lookup), demand_(demand), locals_(index), everywhere_(index.text.words()) {}

  // Scans a part of a declaration. The names at the positions in `mentions` ask only for Need::mentioned.
  void scan(DeclarationId declaration, Range range, Need need, std::span<const Position> mentions = {});
  // Scans the head of a function that is called. It makes no object but those of its default arguments.
  void scan_signature(DeclarationId function, Range head);

  // Asks for a name in every scope, for text whose scope is unknown.
  void want_everywhere(Word name, const Use& use);

  // Namespaces that a using-directive in a function has named since the last call.
  std::vector<ScopeId> take_nominated() { return std::exchange(nominated_, {}); }

 private:
  class Pass;

  const Index& index_;
  Lookup& lookup_;
  Demand& demand_;
  Locals locals_;
  PerWord<Need> everywhere_;
  std::vector<ScopeId> nominated_;
};

}  // namespace fatwood::slicer
