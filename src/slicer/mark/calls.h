#pragma once

#include "slicer/index/syntax.h"
#include "slicer/mark/demand.h"

namespace fatwood::slicer {

struct Call {
  ArgumentCounts counts = any_count;
  CallShape shape;
};

// How the name that ends before this position is called, if it is.
[[nodiscard]] Call read_call(const Text& text, const Syntax& syntax, Position after_name);

// A guess that the name at this position is a class of which no object is made here: `A*`, `A::f`, `shared_ptr<A>`.
[[nodiscard]] bool is_only_pointed_to(const Text& text, const Syntax& syntax, Position name);

// Whether the `[` at this position may begin a lambda.
[[nodiscard]] bool may_begin_lambda(const Text& text, Position square);
[[nodiscard]] bool has_braced_return(const Text& text, Range body);
[[nodiscard]] bool has_lambda(const Text& text, Range range);
[[nodiscard]] bool has_template_lambda(const Text& text, Range range);
[[nodiscard]] bool has_generic_lambda(const Text& text, Range range);

}  // namespace fatwood::slicer
