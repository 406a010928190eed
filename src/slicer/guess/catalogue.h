#pragma once

#include <unordered_map>
#include <vector>

#include "slicer/scan/gates.h"

namespace fatwood::slicer {

// Which functions come with a class, and which classes bring a name.
class Catalogue {
 public:
  // A free operator that takes the class, or a friend that the class defines.
  struct Companion {
    SymbolId type = none;
    DeclarationId function = none;
  };

  Catalogue(const Index& index, Gates& gates);

  [[nodiscard]] std::span<const SymbolId> members_called(Word name) const { return members_[name]; }
  [[nodiscard]] std::span<const Companion> companions_called(Word name) const { return companions_[name]; }
  [[nodiscard]] std::span<const Companion> companions_of(SymbolId type) const;
  // The free operators that are nobody's companion, such as `template <class T> T operator+(T, T)`.
  [[nodiscard]] std::span<const DeclarationId> generic_operators(Word name) const { return generic_[name]; }

  // Whether the scope is in the namespaces of the standard library.
  [[nodiscard]] bool is_standard(ScopeId scope) const { return standard_[scope]; }
  [[nodiscard]] bool is_iterator(SymbolId type) const;
  // Whether generic code, which knows little of a class, is apt to call a function of this name on it.
  [[nodiscard]] bool is_customary(Word name) const { return customary_[name] != 0; }
  // The namespace around a scope, leaving out inline ones.
  [[nodiscard]] ScopeId home_of(ScopeId scope) const;

 private:
  void add_companion(SymbolId type, DeclarationId function);

  const Index& index_;
  PerWord<std::vector<SymbolId>> members_;
  PerWord<std::vector<Companion>> companions_;
  PerWord<std::vector<DeclarationId>> generic_;
  PerWord<std::uint8_t> customary_;
  std::unordered_map<SymbolId, std::vector<Companion>> by_type_;
  std::vector<bool> standard_;
  Word increment_;
};

}  // namespace fatwood::slicer
