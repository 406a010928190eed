#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/launcher/command_line.h"

namespace fatwood::launcher {

[[nodiscard]] std::string quote_for_make(std::string_view path);

// Absolute paths as the compiler would spell them, or in both ways where that is not certain. To make and ninja,
// another spelling is another file, and a generated header would not be waited for.
[[nodiscard]] std::vector<std::string> as_compiler_spells(const std::vector<std::string>& headers,
                                                          const CompileCommand& compile, const fs::path& directory);

// The text that -MD would write: the targets depend on the source, and then on the headers.
[[nodiscard]] std::string rule_text(const DependencyRule& rule, const std::string& source,
                                    const std::vector<std::string>& headers);

}  // namespace fatwood::launcher
