#pragma once

#include <set>
#include <string>
#include <string_view>

namespace fatwood::frontend {

// What a library will tell torch's dispatcher when it is loaded. The dispatcher refuses a repetition by throwing from
// a static initialiser, which ends the process, so it has to be seen beforehand.
struct Registrations {
  std::set<std::string> libraries;  // the namespaces of TORCH_LIBRARY and STABLE_TORCH_LIBRARY
  std::set<std::string> fragments;  // those of their _FRAGMENT forms
  bool any = false;                 // also true if there are only _IMPL blocks
  bool opaque = false;              // it registers something, but does not show what
};

// Goes by the names of the variables that those macros define, so a stripped library is opaque.
[[nodiscard]] Registrations find_registrations(std::string_view library_bytes);

}  // namespace fatwood::frontend
