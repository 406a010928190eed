#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace fatwood::object {

// A statement at the top level of a PTX module, as views into its text.
struct PtxItem {
  enum class Kind : std::uint8_t { entry, function, variable, other };

  Kind kind = Kind::other;
  std::string_view name;  // empty for `other`
  bool defined = false;   // a function has its body, or a variable is not .extern
  // Without comments, and without the .file, .loc and .section directives, which serve only debuggers.
  std::vector<std::string_view> tokens;

  [[nodiscard]] bool has(std::string_view token) const;
};

[[nodiscard]] bool is_ptx_name(std::string_view token);

// Throws Error(damaged) if the brackets do not match.
[[nodiscard]] std::vector<PtxItem> read_ptx(std::string_view text);

}  // namespace fatwood::object
