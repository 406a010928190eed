#include "frontend/launcher/dependency_rule.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "flags/parser.h"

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

std::vector<std::string> as_compiler_spells(const std::vector<std::string>& headers, const CompileCommand& compile,
                                            const fs::path& directory) {
  Arguments starts = values_of(compile.flags, {"-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros"},
                               dialect_of(compile.language));
  const fs::path source = compile.source;
  starts.push_back(source.is_absolute() ? source.parent_path().native() : "./");
  const std::string here = directory / "";
  std::vector<std::string> spelled;
  for (const std::string& header : headers) {
    const auto is_reached = [&](bool absolute) {
      return std::ranges::any_of(starts, [&](const std::string& start) {
        return fs::path(start).is_absolute() == absolute && header.starts_with(absolute ? start : here + start);
      });
    };
    const bool is_below = header.starts_with(here);
    const bool by_absolute = !is_below || is_reached(true);
    const bool by_relative = is_below && is_reached(false);
    if (by_absolute || !by_relative) spelled.push_back(header);
    if (by_absolute && !by_relative) continue;
    std::string_view relative = std::string_view(header).substr(here.size());
    while (relative.starts_with("./")) relative.remove_prefix(relative.find_first_not_of('/', 1));
    spelled.emplace_back(relative);
  }
  return spelled;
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
