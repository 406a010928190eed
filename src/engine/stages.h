#pragma once

#include "engine/cache/stored_build.h"
#include "engine/steps/session.h"

namespace fatwood {

// Runs the stages for what the stored lacks, fills that in, and tells the history how.
void run_stages(Session& session, const RequestActions& actions, StoredBuild& stored, History& now);

}  // namespace fatwood
