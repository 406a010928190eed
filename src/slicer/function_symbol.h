#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace fatwood::slicer {

// What an object file's symbol says of a function, in the slicer's spellings: `operator<<`, `(destructor)`.
struct FunctionSymbol {
  std::string scope;  // the innermost class or namespace, without arguments
  std::string name;
  std::string mangled;
  std::size_t parameters = 0;
  bool is_variadic = false;  // or not counted
  bool is_unmangled = false;
  bool may_be_constructor = false;  // or a function with the name of its namespace
};

// Whether the symbol is certainly a variable, a table of virtual functions or type information.
[[nodiscard]] bool is_data_symbol(const std::string& mangled);

// Nothing if the symbol has a shape that cannot be read with certainty.
[[nodiscard]] std::optional<FunctionSymbol> read_function_symbol(const std::string& mangled);

// Whether the Itanium mangling has a short form for this class of std, and so does not spell its name.
[[nodiscard]] bool is_abbreviated(std::string_view name);

}  // namespace fatwood::slicer
