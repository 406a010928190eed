#pragma once

#include <cstdint>

#include "slicer/index/syntax.h"

namespace fatwood::slicer {

// Bit n is set if some call passes n arguments. The last bit stands for that many or more.
using ArgumentCounts = std::uint32_t;
inline constexpr ArgumentCounts any_count = ~ArgumentCounts{0};
[[nodiscard]] constexpr ArgumentCounts counts_between(std::size_t least, std::size_t most) {
  constexpr std::size_t last = 31;
  return (any_count << (least < last ? least : last)) & (any_count >> (most < last ? last - most : 0));
}

// How a name is called. It bounds the conversions that overload resolution can try.
struct CallShape {
  bool uncalled = false;  // its address may be taken, which exposes every overload's parameters
  bool braced = false;    // an argument is a braced list
  bool selected = false;  // `x.f` without a call, which is the address of a static function
  std::uint8_t template_arguments = 0;

  void add(const CallShape& other);
  bool operator==(const CallShape&) const = default;
};

struct Call {
  ArgumentCounts counts = any_count;
  CallShape shape;
  bool may_be_call = false;  // although it reads as uncalled: a launch, or template arguments that cannot be followed

  bool operator==(const Call&) const = default;
};

// How the name that ends before this position is called, if it is.
[[nodiscard]] Call read_call(const Text& text, const Syntax& syntax, Position after_name);

// Whether the `[` at this position may begin a lambda.
[[nodiscard]] bool may_begin_lambda(const Text& text, Position square);
[[nodiscard]] bool has_lambda(const Text& text, Range range);
[[nodiscard]] bool has_template_lambda(const Text& text, Range range);
[[nodiscard]] bool has_generic_lambda(const Text& text, Range range);

}  // namespace fatwood::slicer
