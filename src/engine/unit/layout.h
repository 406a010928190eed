#pragma once

#include "engine/steps/session.h"
#include "engine/steps/unit.h"

namespace fatwood {

// What a preprocessed unit owes to how the user's files are laid out, beyond their content: which folders and headers
// are twins, and which folders' paths its code has for more than a message.
[[nodiscard]] Fingerprints fingerprints_of_layout(const Session& session, const Unit& unit);

}  // namespace fatwood
