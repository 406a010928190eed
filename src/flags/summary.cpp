#include "flags/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "flags/nvcc.h"

namespace fatwood {
namespace {

void note_files(FlagSummary& summary, const Flag& flag) {
  summary.has_side_outputs |= flag.effect == Effect::side_output;
  summary.writes_beside_object |= flag.effect >= Effect::side_output || flag.is({"-optf"});
}

void add_to_summary(FlagSummary& summary, const Flag& flag, bool allows_lto) {
  if (flag.effect < Effect::compiles) return;
  append(summary.compiling, flag.words);
  summary.positions_matter |= flag.effect != Effect::compiles;
  note_files(summary, flag);
  summary.hides_preprocessing |= flag.effect == Effect::opaque;
  summary.makes_only_object &= flag.effect < Effect::whole;
  summary.optimises_at_link |= flag.effect == Effect::at_link;
  if (flag.effect < (allows_lto ? Effect::unsliced : Effect::at_link) || !summary.why_plain.empty()) return;
  summary.why_plain =
      fmt::format("the flag {} {}", flag.words[0],
                  flag.effect == Effect::unknown ? "is not known to be safe to slice with" : "rules out slicing");
}

FlagSummary summarise(std::span<const std::string> flags, Dialect dialect, bool allows_lto = false) {
  FlagSummary summary;
  std::vector<Flag> parsed = parse_flags(flags, dialect);
  // setuptools starts with Python's own -g, which users can only take back.
  const auto turns_off = [&](const Flag& flag) { return dialect == Dialect::gnu && flag.words[0] == "-g0"; };
  for (auto flag = std::find_if(parsed.rbegin(), parsed.rend(), turns_off); flag != parsed.rend(); ++flag) {
    if (flag->words[0] == "-g") flag->effect = Effect::compiles;
  }
  for (const Flag& flag : parsed) {
    if (dialect != Dialect::nvcc || flag.effect != Effect::unknown) add_to_summary(summary, flag, allows_lto);
  }
  return summary;
}

}  // namespace

FlagSummary classify_host_flags(std::span<const std::string> flags, bool allows_lto) {
  return summarise(flags, Dialect::gnu, allows_lto);
}

FlagSummary classify_hip_flags(std::span<const std::string> flags) { return summarise(flags, Dialect::hip); }

FlagSummary classify_nvcc_flags(std::span<const std::string> flags) {
  FlagSummary summary = summarise(flags, Dialect::nvcc);
  summary.positions_matter |= summarise(handed_on_by_nvcc(flags, "-Xptxas"), Dialect::nvcc).positions_matter;
  for (const Flag& flag : parse_flags(host_flags_of_nvcc(flags))) {
    summary.positions_matter |= flag.effect > Effect::compiles && flag.effect != Effect::unknown;
    note_files(summary, flag);
  }
  return summary;
}

FlagSummary classify_flags(const Request& request, const Source& source) {
  if (source.language == Language::cuda) return classify_nvcc_flags(with_nvcc_variables(request, source));
  return summarise(with_leading_flags(compiler_of(request, source), source.flags), dialect_of(source.language));
}

bool asks_for_side_outputs(const Request& request) {
  const auto in_compile = [&](const Source& source) { return classify_flags(request, source).has_side_outputs; };
  return std::ranges::any_of(request.sources, in_compile) ||
         std::ranges::any_of(linker_words(request.link_flags), is_linker_report);
}

std::string with_response_text(std::span<const std::string> flags, const fs::path& working_directory) {
  constexpr std::size_t most_files = 64;  // they may name each other
  std::string text = fmt::to_string(fmt::join(flags, " "));
  Arguments files = values_of(flags, {"-optf"}, Dialect::nvcc);
  for (std::size_t read = 0, at = 0; read < most_files; ++read) {
    for (; (at = text.find('@', at)) != std::string::npos; ++at) {
      files.push_back(text.substr(at + 1, text.find_first_of(" ,\n", at) - at - 1));
    }
    if (read == files.size()) break;
    at = text.size();
    text += ' ' + try_read_file(working_directory / files[read]).value_or("");
  }
  return text;
}

std::vector<fs::path> files_named_by(std::span<const std::string> flags, const fs::path& working_directory) {
  std::vector<fs::path> files;
  for (const std::string& flag : flags) {
    // The tool writes these, or they are no paths at all.
    if (flag.starts_with("-D") || flag.starts_with("-fopt-info")) continue;
    for (std::string_view piece : split(flag, ',')) {
      if (piece.starts_with("-Map") || piece.starts_with("--Map")) break;
      while (piece.starts_with('-')) piece.remove_prefix(std::min(piece.find('='), piece.size() - 1) + 1);
      if (piece.starts_with('@')) piece.remove_prefix(1);
      const auto identity = piece.empty() ? std::nullopt : identify(working_directory / piece);
      if (identity && identity->type == FileType::regular) files.push_back(working_directory / piece);
    }
  }
  return files;
}

bool optimises(std::span<const std::string> flags) {
  return std::ranges::any_of(values_of(flags, {"-O"}), [](const std::string& level) { return level != "0"; });
}

}  // namespace fatwood
