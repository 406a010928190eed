#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plan/request.h"

// A process cannot unload a library, so each version of an extension has a name of its own, which its code gets as a
// macro. That flag changes so often that what does not depend on it is shared between its values.
namespace fatwood {

inline constexpr std::string_view module_name_macro = "TORCH_EXTENSION_NAME";

[[nodiscard]] std::string module_name_flag(std::string_view name);
// Nothing for any other flag.
[[nodiscard]] std::optional<std::string_view> module_name_in(std::string_view flag);

// The name itself, then <name>_v1 and so on.
[[nodiscard]] std::string versioned_name(std::string_view name, unsigned version);

// Changes each source's first such flag. Later ones are the user's.
void rename_module(Request& request, std::string_view name);
// The same, from a later version back to the request's own name.
void rename_to_first_version(Request& request);
// Whether that would change anything.
[[nodiscard]] bool has_later_version(const Request& request);

}  // namespace fatwood
