#pragma once

#include "plan/request.h"

namespace fatwood {

// Most of a small link goes into reading the 100,000 symbols of torch's libraries. This writes a stub for each large
// library that the request's -L folders have, with only the symbols of these objects. Returns whether there is any.
[[nodiscard]] bool write_link_stubs(const Request& request, const Arguments& objects, const fs::path& folder);

}  // namespace fatwood
