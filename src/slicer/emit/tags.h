#pragma once

#include <string_view>
#include <vector>

#include "slicer/mark/marker.h"

namespace fatwood::slicer {

inline constexpr std::string_view stripped_tag = "fatwood_stripped";

// By declaration: the stripped members that get an ABI tag, which shows in their symbols.
//
// A library may export a member of one specialisation, or one overload, and define its namesakes inline. Without the
// tag, each call to the exported one would look like a missing body.
[[nodiscard]] std::vector<bool> tagged_members(const Index& index, const Marker& marks);

}  // namespace fatwood::slicer
