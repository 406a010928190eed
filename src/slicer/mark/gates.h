#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "slicer/index/lookup.h"
#include "slicer/mark/demand.h"

namespace fatwood::slicer {

// The arguments by which an overload or a specialisation can go although its name is live.
//
// All rest on one fact, which marking upholds: every class that an expression or a template argument of live text can
// have as its type is at least Need::named. A declaration that only such a type could select waits for that class.
class Gates {
 public:
  // `types` holds the need that each class and enumeration has reached, by symbol.
  Gates(const Index& index, Lookup& lookup, const Demand& demand, const std::vector<Need>& types)
      : index_(index), lookup_(lookup), demand_(demand), types_(types) {}

  // Need::nothing if no lookup could choose the declaration yet, Need::named if a call is possible but unlikely.
  [[nodiscard]] Need ceiling(DeclarationId declaration);

  // For when the fact above stops holding.
  void open_all() { all_open_ = true; }

 private:
  struct Gate {
    SymbolId type = none;
    bool exact = false;  // nothing converts to it: a template argument, or a reference that binds no temporary
    // One more than the number of a template parameter that must be deduced from it; 0 if there is none.
    std::uint8_t deduces = 0;
    bool deduces_alone = false;  // and from no other parameter or default
  };
  struct Conversions {
    bool from_anything = false;
    std::vector<SymbolId> from;
  };

  const std::vector<Gate>& gates_of(DeclarationId id);
  void add_argument_gates(const Declaration& declaration, Range arguments, std::vector<Gate>& gates, int depth);
  void add_assertion_gates(const Declaration& assertion, std::vector<Gate>& gates);
  void add_parameter_gate(const Declaration& function, const Parameter& parameter, std::vector<Gate>& gates);
  const Conversions& conversions_to(SymbolId type);
  void add_conversion(const Declaration& constructor, SymbolId type, Conversions& conversions);
  [[nodiscard]] bool is_target_held(const Declaration& conversion);
  [[nodiscard]] bool admits_conversion(const Gate& gate, const CallShape& shape, Need of_source);

  const Index& index_;
  Lookup& lookup_;
  const Demand& demand_;
  const std::vector<Need>& types_;
  std::unordered_map<DeclarationId, std::vector<Gate>> gates_;
  std::unordered_map<SymbolId, Conversions> conversions_;
  bool all_open_ = false;
};

// Whether a function turns its class into any type that a parameter asks for: `template <class T> operator T()`.
[[nodiscard]] bool converts_to_anything(const Index& index, const Declaration& function);

}  // namespace fatwood::slicer
