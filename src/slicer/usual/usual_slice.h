#pragma once

#include <memory>
#include <span>
#include <string>

#include "slicer/view.h"

namespace fatwood::slicer {

// Where the user's text begins, if it has libraries before it and none after; otherwise nowhere.
[[nodiscard]] Position end_of_opening(const Index& index);

// Whether it is worth trying: the text has torch, an opening, and little of the user's.
[[nodiscard]] bool may_be_usual(const Index& index, const Purpose& purpose);

// Marks a view as if it had the usual code too. Null if the user's text needs anything of the opening that the usual
// code does not. So all sources that open alike and get a result have the same slice of their opening.
[[nodiscard]] std::unique_ptr<IndexedView> mark_as_usual(const IndexedText& source, Purpose purpose,
                                                         std::span<const std::string> needed_bodies);

}  // namespace fatwood::slicer
