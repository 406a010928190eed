#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/store.h"

// A server that has timed out is left alone for a while by every process that uses the store, or each build would wait.
namespace fatwood {

// What the trouble was; nothing if there was none lately.
[[nodiscard]] std::optional<std::string> recent_outage(const Store& store, std::string_view address);
void note_outage(const Store& store, std::string_view address, std::string_view trouble);

}  // namespace fatwood
