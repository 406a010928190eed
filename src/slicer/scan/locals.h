#pragma once

#include <cstdint>

#include "slicer/index/index.h"
#include "slicer/index/syntax.h"

namespace fatwood::slicer {

// The names that parameters and local declarations hide. Hiding a name by mistake would cut a declaration that is
// needed, so only shapes that cannot be expressions count.
class Locals {
 public:
  enum class Sort : std::uint8_t { not_local, value, value_or_function, type };

  explicit Locals(const Index& index) : index_(index), text_(index.text), entries_(index.text.words()) {}

  // The template parameters of a declaration and of the classes around it, and its function parameters.
  void add_parameters(const Declaration& declaration);
  void add_parameters(const Syntax& syntax, Range list, Position until);
  // Adds what the statement at this position declares, if it is certainly a declaration.
  void add_statement(const Syntax& syntax, Position at, Position until);

  [[nodiscard]] Sort sort_at(Position at) const;
  [[nodiscard]] bool is_declared_at(Position at) const { return entries_[text_[at]].declared_at == at; }

 private:
  struct Entry {
    Range reach;
    Position declared_at = nowhere;
    Sort sort = Sort::not_local;
  };

  [[nodiscard]] Position scope_begin(Position name, Position until) const;
  void add(Position name, Range reach, Sort sort);
  void add(Word name, const Entry& entry);

  const Index& index_;
  const Text& text_;
  PerWord<Entry> entries_;
};

}  // namespace fatwood::slicer
