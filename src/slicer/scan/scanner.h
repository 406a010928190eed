#pragma once

#include <vector>

#include "slicer/index/lookup.h"
#include "slicer/scan/calls.h"
#include "slicer/scan/locals.h"

namespace fatwood::slicer {

// One thing that a name in the text may mean.
struct Reference {
  enum class Role : std::uint8_t {
    symbol,           // `target`, by ordinary lookup
    member,           // a member of a class that cannot be told from the text
    doubtful_member,  // the same, if lookup has mistaken one class for another
    by_arguments,     // whatever argument-dependent lookup finds
    anywhere,         // the scope is unknown
    shape,            // nothing more: it only tells how the name is called
    nomination,       // a using-directive for the namespace `target`
  };

  Role role = Role::symbol;
  Word name = Word::end;
  std::uint32_t target = none;
  Position at = nowhere;
  Call call;
};

struct References {
  std::vector<Reference> list;
  Position horizon = nowhere;  // text that is no template finds only what is declared before this
};

// Finds every declaration that lookup could reach from the names in a text.
class Scanner {
 public:
  Scanner(const Index& index, Lookup& lookup) : index_(index), lookup_(lookup), locals_(index) {}

  // `range` is a part of the declaration.
  [[nodiscard]] References scan(DeclarationId declaration, Range range);

 private:
  class Pass;

  const Index& index_;
  Lookup& lookup_;
  Locals locals_;
};

}  // namespace fatwood::slicer
