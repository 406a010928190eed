#include "action/rules.h"

#include "source_digest.h"

namespace fatwood {

std::string_view rules_digest() { return FATWOOD_SOURCE_DIGEST; }

}  // namespace fatwood
