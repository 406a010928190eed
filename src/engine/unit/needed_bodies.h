#pragma once

#include <string>
#include <vector>

#include "engine/unit/views.h"

// The bodies that earlier slices turned out to need. Later ones with the same compiler keep them from the start.
namespace fatwood {

[[nodiscard]] std::vector<std::string> needed_bodies(const Session& session, const Unit& unit);

void remember_needed_bodies(const Session& session, const Unit& unit, const std::vector<std::string>& bodies);

}  // namespace fatwood
