#pragma once

#include "build/lookup.h"
#include "build/session.h"

namespace fatwood {

// Runs the stages for what the lookup lacks, fills that in, and tells the history how.
void run_stages(Session& session, const RequestKeys& keys, Lookup& lookup, History& now);

// The stages of a build. Each takes the lock for its key, looks once more, works if it must, and keeps the result
// unless an input changed meanwhile. Both throw Error(build_failed) with the tool's output.

// The objects of the source at a position. `report.cause` must say why they are needed.
[[nodiscard]] Entry make_unit(Session& session, std::size_t position, Search& search, UnitReport& report,
                              const Cancellation& cancellation);

// The library or program. With `plainly`, nothing but the compiler's default linker is used.
[[nodiscard]] Entry make_product(Session& session, const Digest& key, const std::vector<Digest>& objects, bool plainly,
                                 std::vector<StepReport>& steps, const Cancellation& cancellation);

}  // namespace fatwood
