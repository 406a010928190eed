#pragma once

#include "engine/steps/workspace.h"
#include "engine/unit/views.h"
#include "preprocess/restore.h"

namespace fatwood {

// The user's files do not give the slice's tokens.
class NotRestored : public Fallback {
 public:
  using Fallback::Fallback;
};

using RestoredParts = std::function<std::optional<preprocess::Restoration::Parts>()>;

// Adds the user's files and the restored source of a view, whose slice the workspace must have. Each is made when it is
// first wanted, and throws Fallback if the source must be compiled whole. So does the function that it returns.
RestoredParts add_restored_view(Session& session, const Unit& unit, const View& view, Workspace& workspace,
                                const Cancellation& cancellation);

}  // namespace fatwood
