#include "toolchain/flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/files.h"
#include "base/text.h"

namespace fatwood {
namespace {

enum class Effect : std::uint8_t {
  preprocesses,  // has done its work once the text is preprocessed
  links,         // means nothing before the link
  compiles,
  positions,    // puts file names and line numbers into the object
  whole,        // needs the whole source, compiled in one call
  opaque,       // as `whole`, and not even a run of the preprocessor can be trusted to show what is read
  side_output,  // as `whole`, and writes files beside the object
};

struct Rule {
  std::string_view pattern;  // a final * matches any ending
  Effect effect;
  bool takes_value = false;  // the next word belongs to it, unless the value is joined to the flag
};

using enum Effect;
constexpr bool with_value = true;

// The first rule that matches counts, so exceptions stand before their families.
constexpr auto host_rules = std::to_array<Rule>({
    // These emit, count or judge code that nothing uses, or put off the check of the object's symbols.
    {"-flto*", whole},
    {"-fkeep-*", whole},
    {"-femit-all-decls", whole},
    {"-fno-toplevel-reorder", whole},
    {"-fno-eliminate-unused-debug-*", whole},
    {"-fwhole-program*", whole},
    {"-fvisibility-from-dllstorageclass", whole},
    {"-fprofile-arcs", side_output},
    {"-fprofile-generate*", side_output},
    {"-fprofile-*", whole},
    {"-fauto-profile*", whole},
    {"-fbranch-probabilities", whole},
    {"-fcoverage-*", whole},
    {"-fplugin*", whole},
    {"-fpass-plugin*", whole},
    {"-fsanitize-ignorelist*", whole},
    {"-fsanitize-blacklist*", whole},
    {"-fsyntax-only", whole},
    {"--coverage", side_output},
    {"-coverage", side_output},
    {"-ftest-coverage", side_output},
    // These make reports, which people expect to be of their whole source.
    {"-save-temps*", side_output},
    {"--save-temps*", side_output},
    {"-gsplit-dwarf*", side_output},
    {"-fdump-*", side_output},
    {"-fstack-usage", side_output},
    {"-fcallgraph-info*", side_output},
    {"-fsave-optimization-record*", side_output},
    {"-ftime-trace*", side_output},
    {"-ftime-report*", whole},
    {"-fopt-info*", whole},
    {"-Wsystem-headers", whole},
    // These change what preprocessed text is, or need more than it holds.
    {"-x*", whole, with_value},
    {"-g3", whole},
    {"-ggdb3", whole},
    {"-fdebug-macro", whole},
    {"-fmodule*", opaque},
    {"-fcxx-modules", opaque},
    {"-fpch-*", opaque},
    {"-fpreprocessed", opaque},
    {"-fdirectives-only", whole},
    {"-fdebug-cpp", whole},
    {"-finput-charset*", whole},
    {"-fdiagnostics-format*", whole},
    {"-fopenacc*", whole},
    {"-fopenmp-targets*", whole},
    {"-foffload*", whole},
    {"-fsycl*", whole},
    {"-fms-*", whole},
    {"-Wp,-D*", preprocesses},
    {"-Wp,-U*", preprocesses},
    {"-Wp,*", whole},
    {"-include-pch", opaque, with_value},
    {"-P", opaque},
    {"-M*", opaque},
    {"-d*", opaque},

    {"-D*", preprocesses, with_value},
    {"-U*", preprocesses, with_value},
    {"-I*", preprocesses, with_value},
    {"-isystem*", preprocesses, with_value},
    {"-iquote*", preprocesses, with_value},
    {"-idirafter*", preprocesses, with_value},
    {"-isysroot*", preprocesses, with_value},
    {"-include*", preprocesses, with_value},
    {"-imacros*", preprocesses, with_value},
    {"-nostdinc*", preprocesses},
    {"-stdlib=*", preprocesses},
    {"--sysroot*", preprocesses, with_value},

    {"-l*", links, with_value},
    {"-L*", links, with_value},
    {"-Wl,*", links},
    {"-Xlinker", links, with_value},
    {"-fuse-ld=*", links},
    {"-shared", links},
    {"-rdynamic", links},
    {"-static-lib*", links},
    {"-s", links},

    {"-g0", compiles},
    {"--gcc-toolchain=*", compiles},
    {"-g*", positions},
    {"-fsanitize*", positions},
    {"-mllvm", compiles, with_value},
    {"--param*", compiles, with_value},
    {"-target", compiles, with_value},
    {"--target=*", compiles},
    {"-std=*", compiles},
    {"--std=*", compiles},
    {"-O*", compiles},
    {"-W*", compiles},
    {"-f*", compiles},
    {"-m*", compiles},
    {"-w", compiles},
    {"-pedantic*", compiles},
    {"-pipe", compiles},
    {"-pthread", compiles},
    {"-Qunused-arguments", compiles},
    {"*", whole},
});

// These come before the host's rules.
constexpr auto hip_rules = std::to_array<Rule>({
    {"-fgpu-rdc", whole},
    {"-x*", compiles, with_value},  // the plan has the last word on the language
    {"--offload-arch=*", compiles},
    {"--amdgpu-target=*", compiles},
    {"--cuda-gpu-arch=*", compiles},
    {"--offload-compress*", compiles},
    {"--no-offload-*", compiles},
    {"--gpu-max-threads-per-block=*", compiles},
    {"--rocm-*", compiles},
    {"--hip-*", compiles},
    {"--hipcc-*", compiles},
    {"-nogpulib", compiles},
    {"-nogpuinc", compiles},
    {"-cuid=*", compiles},
    {"-Xarch_*", compiles},  // the flag that follows is classified in its turn
    {"-Rpass*", positions},
});

constexpr auto nvcc_rules = std::to_array<Rule>({
    {"-rdc=false", compiles},
    {"--relocatable-device-code=false", compiles},
    {"-rdc*", whole},
    {"--relocatable-device-code*", whole},
    {"-dc", whole},
    {"--device-c", whole},
    {"-dlto", whole},
    {"--dlink-time-opt", whole},
    {"-ewp", whole},
    {"--extensible-whole-program", whole},
    {"-keep*", whole},
    {"--keep*", whole},
    {"-save-temps", whole},
    {"--save-temps", whole},
    {"-src-in-ptx", whole},
    {"--source-in-ptx", whole},
    {"-optf*", whole},
    {"--options-file*", whole},
    {"-time*", whole},
    {"--time*", whole},
    {"-fdevice-time-trace*", whole},
    {"--fdevice-time-trace*", whole},
    {"-MF*", whole},
    {"--dependency-output*", whole},
    {"-G", positions},
    {"--device-debug", positions},
    {"-lineinfo", positions},
    {"--generate-line-info", positions},
    // What these hand on is classified where it turns up in a step.
    {"-Xcompiler", compiles, with_value},
    {"--compiler-options", compiles, with_value},
    {"-Xptxas", compiles, with_value},
    {"*", compiles},
});

std::string_view stem_of(const Rule& rule) { return rule.pattern.substr(0, rule.pattern.find('*')); }

const Rule& rule_for(std::string_view flag, std::span<const Rule> rules) {
  return *std::ranges::find_if(rules, [&](const Rule& rule) {
    return rule.pattern.ends_with('*') ? flag.starts_with(stem_of(rule)) : flag == rule.pattern;
  });
}

// Calls visit(rule, words) for each flag with its value.
template <typename Visit>
void for_each_flag(std::span<const std::string> flags, std::span<const Rule> rules, const Visit& visit) {
  while (!flags.empty()) {
    const Rule& rule = rule_for(flags[0], rules);
    const std::size_t length = rule.takes_value && flags[0] == stem_of(rule) && flags.size() > 1 ? 2 : 1;
    visit(rule, flags.first(length));
    flags = flags.subspan(length);
  }
}

FlagSummary classify(std::span<const std::string> flags, std::span<const Rule> rules) {
  FlagSummary summary;
  for_each_flag(flags, rules, [&](const Rule& rule, std::span<const std::string> words) {
    if (rule.effect == preprocesses || rule.effect == links) return;
    summary.compiling.insert(summary.compiling.end(), words.begin(), words.end());
    summary.positions_matter |= rule.effect != compiles;
    summary.writes_beside_object |= rule.effect == side_output;
    summary.hides_preprocessing |= rule.effect == opaque;
    if (rule.effect != compiles && rule.effect != positions && summary.obstacle.empty()) {
      summary.obstacle =
          fmt::format("the flag {} {}", words[0],
                      rule.pattern == "*" ? "is not known to be safe to slice with" : "rules out slicing");
    }
  });
  return summary;
}

}  // namespace

FlagSummary classify_host_flags(std::span<const std::string> flags) { return classify(flags, host_rules); }

FlagSummary classify_hip_flags(std::span<const std::string> flags) {
  std::vector<Rule> rules(hip_rules.begin(), hip_rules.end());
  rules.insert(rules.end(), host_rules.begin(), host_rules.end());
  return classify(flags, rules);
}

FlagSummary classify_nvcc_flags(std::span<const std::string> flags) { return classify(flags, nvcc_rules); }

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
  return std::ranges::any_of(flags, [](const std::string& flag) { return flag.starts_with("-O") && flag != "-O0"; });
}

}  // namespace fatwood
