#pragma once

#include <span>

#include "base/path.h"
#include "plan/request.h"
#include "sdk/caller.h"
#include "store/store.h"

namespace fatwood {

// Makes the request build hipify's translation of its sources, and of the headers that they reach beside themselves or
// in `include_paths`, which its flags must name as -I<folder>. Library roots are left alone. Does nothing if
// FATWOOD_HIPIFY is 0.
//
// A translated source becomes a generated file that has the original's path, so the request's generated files must not
// be written to disk afterwards. Translated headers go to a mirror in the store. caller.hipify is given only text of
// which the store has no translation.
void hipify_request(Request& request, std::span<const fs::path> include_paths, const Caller& caller, const Store& store,
                    const Cancellation& cancellation);

}  // namespace fatwood
