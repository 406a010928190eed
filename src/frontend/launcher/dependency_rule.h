#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/launcher/command_line.h"

namespace fatwood::launcher {

[[nodiscard]] std::string quote_for_make(std::string_view path);

// The text that -MD would write: the targets depend on the source, and then on the headers.
[[nodiscard]] std::string rule_text(const DependencyRule& rule, const std::string& source,
                                    const std::vector<std::string>& headers);

}  // namespace fatwood::launcher
