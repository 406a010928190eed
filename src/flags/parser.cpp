#include "flags/parser.h"

#include <algorithm>
#include <optional>

#include "base/text.h"

namespace fatwood {
namespace {

// `words` begins with the word in question.
std::optional<Flag> match_spelling(std::span<const std::string> words, std::string_view spelling, Form form) {
  if (spelling.empty() || !words[0].starts_with(spelling)) return std::nullopt;
  const std::string_view rest = std::string_view(words[0]).substr(spelling.size());
  if (rest.empty() && form != Form::exact && form != Form::prefix) {
    if (words.size() == 1) return Flag{.words = {words[0]}, .lacks_value = true};
    return Flag{.words = {words[0], words[1]}, .value = words[1]};
  }
  if (form == Form::equals && rest.starts_with('=')) return Flag{{words[0]}, {}, std::string(rest.substr(1))};
  if (rest.empty() || form == Form::prefix || form == Form::operand) return Flag{{words[0]}, {}, std::string(rest)};
  return std::nullopt;
}

std::optional<Flag> match_option(std::span<const std::string> words, Dialect dialect) {
  for (const Option& option : options_of(dialect)) {
    auto flag = match_spelling(words, option.name, option.form);
    if (!flag) flag = match_spelling(words, option.long_name, option.form == Form::exact ? Form::exact : Form::equals);
    if (!flag) continue;
    flag->name = option.name;
    flag->effect = option.effect;
    // nvcc reads -I=a as -Ia.
    if (dialect == Dialect::nvcc && flag->words[0].starts_with(flag->name + '=') && option.form == Form::operand) {
      flag->value.erase(0, 1);
    }
    return flag;
  }
  return std::nullopt;
}

// For the options whose row does not tell it all.
Effect effect_by_value(const Flag& flag) {
  const auto is_macro = [](std::string_view word) {
    return word.size() > 2 && (word.starts_with("-D") || word.starts_with("-U"));
  };
  const auto writes_file = [](std::string_view word) {
    return (word.starts_with("-a") && !word.starts_with("-arch")) || word.starts_with("--MD") || word == "-MD";
  };
  if (flag.is({"-Wp,"}) && std::ranges::all_of(split(flag.value, ','), is_macro)) return Effect::preprocesses;
  if (flag.is({"-Wp,"}) && flag.value.starts_with("-M")) return Effect::side_output;
  if (flag.is({"-Wa,", "-Xassembler"}) && std::ranges::any_of(split(flag.value, ','), writes_file)) {
    return Effect::side_output;
  }
  if (flag.is({"-fopt-info"}) && contains(flag.value, "=")) return Effect::side_output;
  if (flag.is({"-fdiagnostics-format"}) && flag.value.ends_with("-file")) return Effect::side_output;
  return flag.effect;
}

}  // namespace

bool Flag::is(OptionNames names) const { return std::ranges::count(names, name) > 0; }

Arguments Flag::with_value(std::string_view other) const {
  Arguments result = words;
  result.back().replace(result.back().size() - value.size(), value.size(), other);
  return result;
}

Dialect dialect_of(Language language) {
  if (language == Language::cuda) return Dialect::nvcc;
  return language == Language::hip ? Dialect::hip : Dialect::gnu;
}

std::vector<Flag> parse_flags(std::span<const std::string> words, Dialect dialect) {
  std::vector<Flag> flags;
  for (; !words.empty(); words = words.subspan(flags.back().words.size())) {
    auto flag = match_option(words, dialect);
    if (!flag && dialect == Dialect::hip) flag = match_option(words, Dialect::gnu);
    flags.push_back(flag ? std::move(*flag) : Flag{.words = {words[0]}, .name = words[0]});
    flags.back().effect = effect_by_value(flags.back());
  }
  return flags;
}

Arguments values_of(std::span<const std::string> words, OptionNames names, Dialect dialect) {
  Arguments values;
  for (const Flag& flag : parse_flags(words, dialect)) {
    if (!flag.is(names) || flag.lacks_value) continue;
    for (const std::string_view value : split(flag.value, dialect == Dialect::nvcc ? ',' : '\0')) {
      values.emplace_back(value);
    }
  }
  return values;
}

Arguments linker_words(std::span<const std::string> words) {
  Arguments result;
  for (const Flag& flag : parse_flags(words)) {
    if (flag.is({"-Wl,"})) {
      for (const std::string_view piece : split(flag.value, ',')) result.emplace_back(piece);
    } else {
      append(result, flag.is({"-Xlinker"}) ? Arguments{flag.value} : flag.words);
    }
  }
  return result;
}

Arguments with_leading_flags(const Arguments& command, const Arguments& flags) {
  Arguments all(std::ranges::find_if(command, [](const std::string& word) { return word.starts_with('-'); }),
                command.end());
  append(all, flags);
  return all;
}

}  // namespace fatwood
