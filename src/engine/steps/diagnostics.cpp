#include "engine/steps/diagnostics.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.h"
#include "engine/report/messages.h"

namespace fatwood {
namespace {

// The lines "In file included from ..." that the text starts with.
std::string_view inclusion_in(std::string_view text) {
  std::string_view rest = text;
  while (rest.starts_with("In file included from ") || trim(rest).starts_with("from ")) take_line(rest);
  return text.substr(0, text.size() - rest.size());
}

bool is_caused_by_slicing(const Message& diagnostic, const IsLibrary& is_library) {
  // A body is gone, or all that used a declaration is, or the comments and macros are.
  constexpr auto in_libraries = std::to_array<std::string_view>(
      {"never defined", "not defined", "-Wunused", "-Wunneeded", "-Wundefined-in", "never referenced", "never used",
       "[-Wimplicit-fallthrough=]", "[-Wparentheses-equality]"});
  // The line markers are ours.
  constexpr auto anywhere = std::to_array<std::string_view>({"[-Wgnu-line-marker]", "line directive is a G"});
  const auto says = [&](std::string_view sign) { return contains(diagnostic.headline, sign); };
  return diagnostic.headline.starts_with("warning") &&
         (std::ranges::any_of(anywhere, says) ||
          (std::ranges::any_of(in_libraries, says) && is_library(diagnostic.file)));
}

}  // namespace

std::string without_slicing_warnings(std::string_view output, const IsLibrary& is_library) {
  std::string kept;
  // GCC says how a file was included only before the first message about it.
  std::map<std::string_view, std::string> unsaid;
  for (const Message& diagnostic : parse_messages(output)) {
    const std::string_view inclusion = inclusion_in(diagnostic.text);
    if (!inclusion.empty()) unsaid[diagnostic.file] = inclusion;
    if (is_caused_by_slicing(diagnostic, is_library)) continue;
    kept.append(std::exchange(unsaid[diagnostic.file], {})).append(diagnostic.text, inclusion.size());
  }
  // Clang ends with a count, which for HIP names the pass.
  const bool is_counted = kept.ends_with(" generated.\n") || contains(kept, " generated when compiling for ");
  const bool only_a_count = is_counted && !contains(kept, ":");
  return only_a_count ? std::string() : kept;
}

std::string without_repeats(std::string_view earlier, std::string_view later) {
  std::set<std::pair<std::string_view, std::string_view>> repeated;
  for (const Message& diagnostic : parse_messages(later)) repeated.emplace(diagnostic.place, diagnostic.headline);
  std::string kept;
  for (const Message& diagnostic : parse_messages(earlier)) {
    if (diagnostic.headline.empty() ? !contains(later, diagnostic.text)
                                    : !repeated.contains({diagnostic.place, diagnostic.headline})) {
      kept += diagnostic.text;
    }
  }
  return kept;
}

std::string without_disuse(std::string_view output, const std::function<bool(const Disuse&)>& is_dropped) {
  std::string kept;
  for (const Message& diagnostic : parse_messages(output)) {
    const std::string_view message = diagnostic.headline;
    const auto quoted = split(message, '"');
    const auto line = number_after(diagnostic.place.substr(diagnostic.file.size()), "(");
    if (line && quoted.size() >= 3 &&
        (message.starts_with("warning #177-D") || message.starts_with("warning #550-D"))) {
      // As in "a::b<T>(int) [with T=float]".
      std::string_view name = quoted[1].substr(0, quoted[1].find('('));
      if (name.ends_with('>')) name = name.substr(0, name.rfind('<'));
      if (is_dropped({diagnostic.file, static_cast<std::uint32_t>(*line), name.substr(name.rfind(':') + 1)})) continue;
    }
    kept += diagnostic.text;
  }
  return kept;
}

std::string as_of_one_module(std::string_view outputs) {
  std::string kept;
  std::set<std::string_view> warnings;
  std::optional<std::uint64_t> global_bytes;
  std::string_view rest_of_total = " bytes gmem\n";
  while (!outputs.empty()) {
    const std::string_view line = take_line(outputs);
    if (const std::size_t unit = line.find(" bytes gmem"); unit != std::string_view::npos) {
      global_bytes = global_bytes.value_or(0) + number_after(line, ":").value_or(0);
      if (line.size() - unit > rest_of_total.size()) rest_of_total = line.substr(unit);
    } else if (!contains(line, "warning") || warnings.insert(line).second) {
      kept += line;
    }
  }
  return global_bytes ? "ptxas info    : " + std::to_string(*global_bytes).append(rest_of_total) + kept : kept;
}

std::set<std::string> users_warnings(std::string_view output, const IsLibrary& is_library) {
  std::set<std::string> warnings;
  for (const Message& diagnostic : parse_messages(output)) {
    const std::string_view message = diagnostic.headline;
    const bool has_place = diagnostic.place != diagnostic.file;
    if (!message.starts_with("warning") || !has_place || is_library(diagnostic.file)) continue;
    if (is_caused_by_slicing(diagnostic, is_library)) continue;
    const std::string_view kind =
        message.ends_with(']') ? message.substr(message.rfind('[')) : message.substr(0, message.find(':'));
    warnings.insert(std::string(diagnostic.place).append(" ").append(kind));
  }
  return warnings;
}

bool misses_a_body(std::string_view output) {
  constexpr auto signs = std::to_array<std::string_view>({"never defined", "but not defined", "must be defined",
                                                          "body not available", "Unresolved extern function",
                                                          "error: undefined symbol", "error: undefined hidden symbol"});
  return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(output, sign); });
}

}  // namespace fatwood
