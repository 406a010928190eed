#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace fatwood::object {

// Compiled code without its layout: where a piece stands, and what number the compiler gave it, is left out.
struct CodeGraph {
  // A function, a variable, a constant or a table.
  struct Piece {
    std::string name;
    bool is_named = false;       // whether the name identifies it, and is no mere label
    bool is_root = false;        // whether it counts even if nothing here refers to it
    bool is_mutable = false;     // two of these are not the same as one, however equal
    std::size_t code_bytes = 0;  // of a function in machine code
    std::string content;
    std::vector<std::size_t> links;  // the pieces that it refers to, in order
  };

  std::vector<Piece> pieces;
  bool is_text = false;  // whether contents are lines that people can read
};

// The flags with which the compiler gives each piece a section or a label of its own, and code that does not depend on
// the order or the number of the pieces. They go after all others. `fold_constants` is for code that does not compile
// without optimisation, as some intrinsics do not.
[[nodiscard]] std::vector<std::string> flags_for_comparable_objects(bool for_clang, bool fold_constants);

// Both throw Error(damaged) if the input is of another kind. The object must have been compiled with those flags.
[[nodiscard]] CodeGraph graph_of_elf(std::string_view object);
[[nodiscard]] CodeGraph graph_of_ptx(std::string_view ptx);

}  // namespace fatwood::object
