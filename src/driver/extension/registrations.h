#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/path.h"

namespace fatwood {

// What a library will tell torch's dispatcher when it is loaded.
struct Registrations {
  std::set<std::string> libraries;  // the namespaces of TORCH_LIBRARY and STABLE_TORCH_LIBRARY, as far as it shows them
  bool any = false;                 // also true for fragments and implementations, and in a stripped library
};

[[nodiscard]] Registrations find_registrations(std::string_view library_bytes);

// The dispatcher refuses a repeated namespace or operator by throwing from a static initialiser, which would end the
// process. This loads the library so that it does not, and returns the complaint, if any. See load_guarded.
[[nodiscard]] std::optional<std::string> load_operators(const fs::path& library);

}  // namespace fatwood
