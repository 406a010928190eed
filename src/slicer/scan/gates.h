#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "slicer/index/lookup.h"
#include "slicer/index/sparse_table.h"
#include "slicer/scan/calls.h"

namespace fatwood::slicer {

// A class or enumeration without which an overload or a specialisation cannot be chosen.
struct Gate {
  enum class Sort : std::uint8_t {
    template_argument,  // nothing converts to it
    lvalue,             // a parameter that binds no temporary, so no constructor helps
    value,
  };

  SymbolId type = none;
  Sort sort = Sort::template_argument;
  // One more than the number of a template parameter that must be deduced from it; 0 if there is none.
  std::uint8_t deduces = 0;
  bool deduces_alone = false;  // and from no other parameter or default
};

enum class Conversion : std::uint8_t { never, by_constructor, to_anything };

// The arguments by which an overload or a specialisation is out of the question although its name is used.
class Gates {
 public:
  Gates(const Index& index, Lookup& lookup) : index_(index), lookup_(lookup), gates_(index.declarations.size()) {}

  [[nodiscard]] const std::vector<Gate>& of(DeclarationId id);

  // Whether the declaration can be chosen where `exists` holds for the type of every expression and template argument.
  template <class Exists>
  [[nodiscard]] bool admit(DeclarationId id, const CallShape& shape, Conversion conversion, const Exists& exists) {
    return std::ranges::all_of(of(id), [&](const Gate& gate) {
      if (exists(gate.type)) return true;
      if (gate.sort == Gate::Sort::template_argument || conversion == Conversion::never) return false;
      if (gate.deduces > shape.template_arguments && (gate.deduces_alone || !shape.braced)) return false;
      if (conversion == Conversion::to_anything) return true;
      if (gate.sort == Gate::Sort::lvalue) return false;
      const Sources& sources = sources_of(gate.type);
      return shape.braced || sources.anything || std::ranges::any_of(sources.types, exists);
    });
  }

 private:
  // What a class's constructors convert from.
  struct Sources {
    bool anything = false;
    std::vector<SymbolId> types;
  };

  void add_argument_gates(const Declaration& declaration, Range arguments, std::vector<Gate>& gates, int depth);
  void add_assertion_gates(const Declaration& assertion, std::vector<Gate>& gates);
  void add_parameter_gate(const Declaration& function, const Parameter& parameter, std::vector<Gate>& gates);
  const Sources& sources_of(SymbolId type);
  void add_source(const Declaration& constructor, SymbolId type, Sources& sources);

  const Index& index_;
  Lookup& lookup_;
  SparseTable<std::vector<Gate>> gates_;
  std::unordered_map<SymbolId, Sources> sources_;
};

// Whether a constructor can be called with one argument, and without being written.
[[nodiscard]] bool may_convert(const Declaration& constructor);

// Whether a function turns its class into any type that a parameter asks for: `template <class T> operator T()`.
[[nodiscard]] bool converts_to_anything(const Index& index, const Declaration& function);

}  // namespace fatwood::slicer
