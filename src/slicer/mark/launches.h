#pragma once

#include "slicer/mark/marker.h"

namespace fatwood::slicer {

// Whether the bodies of library functions can have a say in which kernels and device variables exist.
//
// If they cannot, the user's text alone instantiates them, and does so alike in every view.
[[nodiscard]] bool library_may_launch(const Index& index, const Marker& marks);

}  // namespace fatwood::slicer
