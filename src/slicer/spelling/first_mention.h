#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "slicer/index/index.h"

namespace fatwood::slicer {

// GCC spells a specialisation as its first mention did, even one in unused code: with or without its default
// arguments, and with that place's names for template parameters.
//
// Returns the specialisations in names of functions, as GCC gave them for a slice, that it may spell otherwise for the
// whole text, each with the names that have it. A spelling is beyond doubt if the text has it before anything else
// could have made the same type.
[[nodiscard]] std::multimap<std::string, std::string> doubtful_spellings(const Index& index,
                                                                         std::span<const std::string_view> functions);

}  // namespace fatwood::slicer
