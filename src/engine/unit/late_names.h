#pragma once

#include <optional>

#include "engine/steps/session.h"
#include "engine/steps/unit.h"

namespace fatwood {

// Compiles a source that defines a Python module without the module's name and, if it is a plain binding, without its
// functions', and then writes them into the object. So all names share one compile. Nothing if the source is not of
// that kind, or has other uses for the names. Throws as compile_sliced does.
[[nodiscard]] std::optional<Compiled> compile_without_names(Session& session, const Unit& unit,
                                                            const Cancellation& cancellation);

}  // namespace fatwood
