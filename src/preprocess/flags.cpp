#include "preprocess/flags.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "preprocess/literals.h"

namespace fatwood::preprocess {
namespace {

enum class Effect : std::uint8_t {
  keyed,
  define,
  forced_include,
  folder,
  quote_folder,
  system_folder,
  dropped,  // changes only the form of -E's output, which must be the one that we read
  unknown,
};

enum class Form : std::uint8_t { exact, prefix, operand };  // an operand is joined to the flag, or is the next word

struct Rule {
  std::string_view text;
  Form form;
  Effect effect;
};

// The first match counts.
constexpr auto rules = std::to_array<Rule>({
    {"-I-", Form::exact, Effect::unknown},
    {"-include-", Form::prefix, Effect::unknown},
    {"-isystem-", Form::prefix, Effect::unknown},
    {"-Wp,", Form::prefix, Effect::unknown},
    {"-Wunused-macros", Form::exact, Effect::unknown},
    {"-Werror=unused-macros", Form::exact, Effect::unknown},
    {"-fdirectives-only", Form::exact, Effect::unknown},
    {"-fpreprocessed", Form::exact, Effect::unknown},
    {"-fpch", Form::prefix, Effect::unknown},
    {"-fmodule", Form::prefix, Effect::unknown},
    {"-fms-", Form::prefix, Effect::unknown},
    {"-fplugin", Form::prefix, Effect::unknown},
    {"-finput-charset", Form::prefix, Effect::unknown},
    {"-mllvm", Form::exact, Effect::unknown},
    {"-P", Form::exact, Effect::dropped},
    {"-C", Form::exact, Effect::dropped},
    {"-CC", Form::exact, Effect::dropped},
    {"-D", Form::operand, Effect::define},
    {"-include", Form::operand, Effect::forced_include},
    {"-I", Form::operand, Effect::folder},
    {"-iquote", Form::operand, Effect::quote_folder},
    {"-isystem", Form::operand, Effect::system_folder},
    {"-idirafter", Form::operand, Effect::system_folder},
    {"-U", Form::operand, Effect::keyed},
    {"-x", Form::operand, Effect::keyed},
    {"-L", Form::operand, Effect::keyed},
    {"-l", Form::operand, Effect::keyed},
    {"-isysroot", Form::operand, Effect::keyed},
    {"--sysroot", Form::operand, Effect::keyed},
    {"--param", Form::operand, Effect::keyed},
    {"--target=", Form::prefix, Effect::keyed},
    {"--gcc-toolchain=", Form::prefix, Effect::keyed},
    {"-std", Form::prefix, Effect::keyed},
    {"--std=", Form::prefix, Effect::keyed},
    {"-nostdinc", Form::prefix, Effect::keyed},
    {"-pedantic", Form::prefix, Effect::keyed},
    {"-pthread", Form::exact, Effect::keyed},
    {"-pipe", Form::exact, Effect::keyed},
    {"-w", Form::exact, Effect::keyed},
    {"-W", Form::prefix, Effect::keyed},
    {"-O", Form::prefix, Effect::keyed},
    {"-f", Form::prefix, Effect::keyed},
    {"-g", Form::prefix, Effect::keyed},
    {"-m", Form::prefix, Effect::keyed},
    {"", Form::prefix, Effect::unknown},
});

const Rule& rule_for(std::string_view flag) {
  return *std::ranges::find_if(rules, [&](const Rule& rule) {
    return rule.form == Form::exact ? flag == rule.text : flag.starts_with(rule.text);
  });
}

// A macro is left out of the key only if no other flag can expand to it.
bool is_per_build(std::string_view macro, const PreprocessJob& job) {
  return std::ranges::count(job.per_build_macros, macro) != 0 &&
         std::ranges::count_if(job.flags, [&](const std::string& flag) { return contains(flag, macro); }) == 1;
}

void append(Arguments& list, const Arguments& words) { list.insert(list.end(), words.begin(), words.end()); }

}  // namespace

Flags sort_flags(const PreprocessJob& job) {
  Flags flags;
  for (auto next = job.flags.begin(); next != job.flags.end();) {
    Arguments words = {*next++};
    const Rule& rule = rule_for(words.front());
    if (rule.effect == Effect::dropped) continue;
    if (rule.form == Form::operand && words.front() == rule.text && next != job.flags.end()) words.push_back(*next++);
    const std::string operand = words.size() == 2 ? words.back() : words.front().substr(rule.text.size());
    append(flags.whole, words);

    if (rule.effect == Effect::forced_include) {
      flags.forced.push_back(operand);
    } else if (rule.effect == Effect::define && is_per_build(leading_word(operand), job)) {
      append(flags.per_build, words);
      flags.per_build_macros.emplace_back(leading_word(operand));
    } else {
      append(flags.shared, words);
      if (rule.effect != Effect::folder && rule.effect != Effect::quote_folder) append(flags.key, words);
    }
    if (rule.effect == Effect::system_folder) flags.key.push_back(job.working_directory / operand);
    if (rule.effect == Effect::unknown && flags.unknown.empty()) flags.unknown = words.front();
    flags.quote_folders |= rule.effect == Effect::quote_folder;
  }
  return flags;
}

}  // namespace fatwood::preprocess
