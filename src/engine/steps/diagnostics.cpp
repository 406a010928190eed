#include "engine/steps/diagnostics.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.h"

namespace fatwood {
namespace {

struct Diagnostic {
  std::string_view file;
  std::string_view place;    // with the line and the column
  std::string_view message;  // from the word "warning" or "error" to the end of its line
  std::string text;          // with the lines that lead up to it, the quoted source and the notes
};

// "file:3:9: warning: ..." from GCC and Clang, "file(3): warning #177-D: ..." from nvcc's front end.
std::optional<Diagnostic> parse_headline(std::string_view line) {
  if (line.starts_with(' ')) return std::nullopt;
  std::size_t end = std::string_view::npos;
  for (const std::string_view severity : {": warning", ": error", ": fatal error", ": catastrophic error"}) {
    end = std::min(end, line.find(severity));
  }
  if (end == std::string_view::npos) return std::nullopt;
  std::string_view file = line.substr(0, end);
  if (file.ends_with(')')) file = file.substr(0, file.rfind('('));
  while (contains(file, ":") && parse_number(file.substr(file.rfind(':') + 1))) file = file.substr(0, file.rfind(':'));
  return Diagnostic{file, line.substr(0, end), trim(line.substr(end + 2))};
}

bool leads_up(std::string_view line) {
  constexpr auto signs = std::to_array<std::string_view>(
      {": In ", ": At global scope", ": At top level", ":   required ", ":   recursively ", ":   in "});
  return line.starts_with("In file included from ") || trim(line).starts_with("from ") ||
         (!line.starts_with(' ') && std::ranges::any_of(signs, [&](auto sign) { return contains(line, sign); }));
}

// The first holds whatever came before any diagnostic.
std::vector<Diagnostic> parse(std::string_view output) {
  std::vector<Diagnostic> diagnostics(1);
  std::string lead;
  while (!output.empty()) {
    const std::string_view line = take_line(output);
    if (auto diagnostic = parse_headline(line)) {
      diagnostics.push_back(std::move(*diagnostic));
    } else if (leads_up(line)) {
      lead += line;
      continue;
    }
    diagnostics.back().text.append(std::exchange(lead, {})).append(line);
  }
  diagnostics.back().text += lead;
  return diagnostics;
}

// The lines "In file included from ..." that the text starts with.
std::string_view inclusion_in(std::string_view text) {
  std::string_view rest = text;
  while (rest.starts_with("In file included from ") || trim(rest).starts_with("from ")) take_line(rest);
  return text.substr(0, text.size() - rest.size());
}

bool is_caused_by_slicing(const Diagnostic& diagnostic, const IsLibrary& is_library) {
  // A body is gone, or all that used a declaration is, or the comments and macros are.
  constexpr auto in_libraries = std::to_array<std::string_view>(
      {"never defined", "not defined", "-Wunused", "-Wunneeded", "-Wundefined-in", "never referenced", "never used",
       "[-Wimplicit-fallthrough=]", "[-Wparentheses-equality]"});
  // The line markers are ours.
  constexpr auto anywhere = std::to_array<std::string_view>({"[-Wgnu-line-marker]", "line directive is a G"});
  const auto says = [&](std::string_view sign) { return contains(diagnostic.message, sign); };
  return diagnostic.message.starts_with("warning") &&
         (std::ranges::any_of(anywhere, says) ||
          (std::ranges::any_of(in_libraries, says) && is_library(diagnostic.file)));
}

}  // namespace

std::string without_slicing_warnings(std::string_view output, const IsLibrary& is_library) {
  std::string kept;
  // GCC says how a file was included only before the first message about it.
  std::map<std::string_view, std::string> unsaid;
  for (const Diagnostic& diagnostic : parse(output)) {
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
  for (const Diagnostic& diagnostic : parse(later)) repeated.emplace(diagnostic.place, diagnostic.message);
  std::string kept;
  for (const Diagnostic& diagnostic : parse(earlier)) {
    if (diagnostic.message.empty() ? !contains(later, diagnostic.text)
                                   : !repeated.contains({diagnostic.place, diagnostic.message})) {
      kept += diagnostic.text;
    }
  }
  return kept;
}

std::string without_disuse(std::string_view output, const std::function<bool(const Disuse&)>& is_dropped) {
  std::string kept;
  for (const Diagnostic& diagnostic : parse(output)) {
    const std::string_view message = diagnostic.message;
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
  for (const Diagnostic& diagnostic : parse(output)) {
    const std::string_view message = diagnostic.message;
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
  constexpr auto signs = std::to_array<std::string_view>(
      {"never defined", "but not defined", "must be defined", "body not available", "Unresolved extern function"});
  return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(output, sign); });
}

bool is_users_error(std::string_view output, const IsLibrary& is_library,
                    const std::function<bool(std::string_view)>& may_be_cut) {
  std::vector<Diagnostic> errors = parse(output);
  std::erase_if(errors,
                [](const Diagnostic& one) { return one.message.empty() || one.message.starts_with("warning"); });
  const auto unknown_name = [](std::string_view message) -> std::optional<std::string_view> {
    const auto quoted = split(message, '"');
    if (quoted.size() == 3 && quoted[0].ends_with(": identifier ") && quoted[2] == " is undefined") return quoted[1];
    if (quoted.size() == 5 && quoted[2] == " has no member ") return quoted[3];
    return std::nullopt;
  };
  const auto may_be_ours = [&](const Diagnostic& error) {
    const auto name = unknown_name(error.message);
    return is_library(error.file) || contains(error.message, "incomplete") || (name && may_be_cut(*name));
  };
  if (errors.empty() || std::ranges::any_of(errors, may_be_ours)) return false;
  // A missing template makes `a<b>(c)` a bad expression, but then its name is reported first.
  constexpr auto punctuation = std::to_array<std::string_view>(
      {R"(expected a ";")", R"-(expected a ")")-", R"(expected a "]")", R"(expected a "}")", R"(expected a "(")"});
  const std::string_view first = errors[0].message;
  return unknown_name(first) || std::ranges::any_of(punctuation, [&](auto sign) { return first.ends_with(sign); });
}

}  // namespace fatwood
