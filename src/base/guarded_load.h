#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/path.h"

namespace fatwood {

// C functions of at most four integers or pointers, whose result is an int that is 0 unless they have failed.
using StatusFunctions = std::array<std::string_view, 2>;

// Loads a library for good, and runs its static initialisers once. If one throws, or one of `checked` fails when it
// calls it, the process lives on: the library's private objects are destroyed again, and the result says what happened.
//
// Does nothing where that is not possible, or if the library cannot be loaded. So the caller goes on to load it in the
// usual way, which finds it loaded, or loads it, or tells why not.
[[nodiscard]] std::optional<std::string> load_guarded(const fs::path& library, const StatusFunctions& checked = {});

}  // namespace fatwood
