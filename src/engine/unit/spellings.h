#pragma once

#include <map>
#include <string>
#include <string_view>

#include "engine/steps/steps.h"
#include "slicer/slice.h"

namespace fatwood {

// What __PRETTY_FUNCTION__ gives depends on more than the code that is used. GCC spells a type as its first mention
// did, and Clang names a lambda by its column, which preprocessing changes in a library's text.

// The object spells types in a way that only a compile of the whole source can confirm.
class DoubtfulSpelling : public Fallback {
 public:
  using Fallback::Fallback;
  DoubtfulSpelling(const Digest& key, std::multimap<std::string, std::string> functions_by_type);

  // Whether a function's name that is in doubt has the word.
  [[nodiscard]] bool turns_on(std::string_view word) const;

  // Remembers the types that the whole source's object spells alike, for later sources with the same library text.
  void learn_from(std::string_view whole_object, const Session& session) const;

 private:
  Digest key_;
  std::multimap<std::string, std::string> functions_by_type_;
};

// Throws Fallback unless the names in an object that was made from `sliced_text` are those of the whole source.
void check_spellings(std::string_view object, std::string_view sliced_text, const Session& session, const Unit& unit,
                     const slicer::Slice& slice);

}  // namespace fatwood
