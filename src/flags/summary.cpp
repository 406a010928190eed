#include "flags/summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "flags/nvcc.h"

namespace fatwood {
namespace {

void add_to_summary(FlagSummary& summary, const Flag& flag) {
  if (flag.effect < Effect::compiles) return;
  append(summary.compiling, flag.words);
  summary.positions_matter |= flag.effect != Effect::compiles;
  summary.writes_beside_object |= flag.effect == Effect::side_output || flag.effect == Effect::profile;
  summary.hides_preprocessing |= flag.effect == Effect::opaque;
  if (flag.effect < Effect::whole || !summary.obstacle.empty()) return;
  summary.obstacle =
      fmt::format("the flag {} {}", flag.words[0],
                  flag.effect == Effect::unknown ? "is not known to be safe to slice with" : "rules out slicing");
}

FlagSummary summarise(std::span<const std::string> flags, Dialect dialect) {
  FlagSummary summary;
  for (const Flag& flag : parse_flags(flags, dialect)) {
    if (dialect != Dialect::nvcc || flag.effect != Effect::unknown) add_to_summary(summary, flag);
  }
  return summary;
}

}  // namespace

FlagSummary classify_host_flags(std::span<const std::string> flags) { return summarise(flags, Dialect::gnu); }

FlagSummary classify_hip_flags(std::span<const std::string> flags) { return summarise(flags, Dialect::hip); }

FlagSummary classify_nvcc_flags(std::span<const std::string> flags) {
  FlagSummary summary = summarise(flags, Dialect::nvcc);
  summary.positions_matter |= summarise(handed_on_by_nvcc(flags, "-Xptxas"), Dialect::nvcc).positions_matter;
  for (const Flag& flag : parse_flags(host_flags_of_nvcc(flags))) {
    summary.positions_matter |= flag.effect > Effect::compiles && flag.effect != Effect::unknown;
    summary.writes_beside_object |= flag.effect == Effect::side_output || flag.effect == Effect::profile;
  }
  return summary;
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
