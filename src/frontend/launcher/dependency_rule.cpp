#include "frontend/launcher/dependency_rule.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace fatwood::launcher {

std::string quote_for_make(std::string_view path) {
  std::string quoted;
  for (const char letter : path) {
    if (letter == ' ' || letter == '\t' || letter == '#') quoted += '\\';
    if (letter == '$') quoted += '$';
    quoted += letter;
  }
  return quoted;
}

std::string rule_text(const DependencyRule& rule, const std::string& source, const std::vector<std::string>& headers) {
  std::string text = fmt::format("{}: {}", fmt::join(rule.targets, " "), quote_for_make(source));
  for (const std::string& header : headers) text += " \\\n " + quote_for_make(header);
  text += '\n';
  if (!rule.phony_headers) return text;
  for (const std::string& header : headers) text += quote_for_make(header) + ":\n";
  return text;
}

}  // namespace fatwood::launcher
