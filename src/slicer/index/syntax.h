#pragma once

#include <optional>
#include <vector>

#include "slicer/index/index.h"

namespace fatwood::slicer {

// `::a::b<c>::d<e>`
struct Name {
  Range text;
  Position last = nowhere;  // the last part: an identifier, `operator` or `~`
  Word word = Word::end;
  Range arguments;  // of the last part
  bool has_arguments = false;

  [[nodiscard]] Range qualifier() const { return {text.begin, last}; }
};

// A class, enumeration or alias by name, with cv-qualifiers, pointers and references at most.
struct NamedType {
  Name name;
  bool is_const = false;
  bool is_pointer = false;
  bool is_lvalue_reference = false;
  bool is_rvalue_reference = false;
  Position end = 0;
};

struct Parameter {
  Range text;  // without the default
  Position name = nowhere;
  bool has_default = false;
  bool is_pack = false;
  bool in_doubt = false;  // it may be only the rest of the default before it
};

// Reads the small shapes of C++ inside one declaration. A position of `nowhere` means "not of that shape".
class Syntax {
 public:
  Syntax(const Index& index, const Declaration& declaration)
      : index_(index), text_(index.text), declaration_(declaration) {}

  // Whether the `<` at this position follows the name of a template.
  [[nodiscard]] bool opens_arguments(Position less) const;
  [[nodiscard]] Position after_arguments(Position less) const;
  // The next position at the same depth, with template arguments as one step.
  [[nodiscard]] Position step(Position at) const;
  [[nodiscard]] Position after_attributes(Position at) const;
  [[nodiscard]] Position after_constraint(Position at) const;
  [[nodiscard]] bool is_attribute(Position at) const { return after_attributes(at) != at; }

  // Where a type or a declared name is due, every `<` opens arguments. Stops before `::*`.
  [[nodiscard]] std::optional<Name> name(Position at, bool may_be_expression = false) const;
  // The word of the `operator...` at this position, and where its symbol ends. A conversion ends at its type.
  [[nodiscard]] std::pair<Word, Position> operator_name(Position at) const;
  [[nodiscard]] std::optional<NamedType> named_type(Position at) const;

  [[nodiscard]] std::vector<Range> split_list(Range list) const;
  [[nodiscard]] std::vector<Parameter> parameters(Range list) const;
  [[nodiscard]] std::vector<Parameter> template_parameters(Range list) const;

 private:
  [[nodiscard]] bool is_value_in_arguments(Position brace) const;
  [[nodiscard]] Position after_operand(Position at) const;
  [[nodiscard]] Parameter parameter(Range item, bool of_template) const;

  const Index& index_;
  const Text& text_;
  const Declaration& declaration_;
};

}  // namespace fatwood::slicer
