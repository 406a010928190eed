#include "preprocess/flags.h"

#include <algorithm>

#include "base/cpp_text.h"
#include "base/text.h"
#include "flags/parser.h"
#include "plan/module_name.h"

namespace fatwood::preprocess {
namespace {

// nvcc names the language in every command, and the preprocessor itself needs nothing more for that.
bool suits_saved_prefix(const Flag& flag) {
  return flag.is({"-x"}) || (flag.effect < Effect::unsliced && flag.effect != Effect::preprocesses_whole);
}

// Such as a tile's size, of which its author tries many values.
bool is_sources_own(std::string_view definition, std::string_view source) {
  const std::string_view macro = leading_word(definition);
  if (macro.empty() || macro.starts_with('_') || !definition.substr(macro.size()).starts_with('=')) return false;
  while (!source.empty()) {
    const std::string_view word = leading_word(source);
    if (word == macro) return true;
    source.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  return false;
}

// Builds that differ only in the value of such a macro share the headers that never use it, unless another flag can
// expand to it.
bool is_per_build(std::string_view definition, const PreprocessJob& job, std::string_view source) {
  const std::string_view macro = leading_word(definition);
  return std::ranges::count_if(job.flags, [&](const std::string& flag) { return contains(flag, macro); }) == 1 &&
         (macro == module_name_macro || is_sources_own(definition, source));
}

}  // namespace

Flags sort_flags(const PreprocessJob& job, std::string_view source) {
  Flags flags;
  for (const Flag& flag : parse_flags(job.flags)) {
    // These change only the form of -E's output, which must be the one that we read.
    if (flag.is({"-P", "-C", "-CC"})) continue;
    append(flags.whole, flag.words);

    if (flag.is({"-include"})) {
      flags.forced.push_back(flag.value);
    } else if (flag.is({"-D"}) && is_per_build(flag.value, job, source)) {
      append(flags.per_build, flag.words);
      flags.has_sources_macros |= flags.per_build_macros.emplace_back(leading_word(flag.value)) != module_name_macro;
    } else {
      append(flags.shared, flag.words);
      if (!flag.is({"-I", "-iquote"})) append(flags.key, flag.words);
    }
    if (flag.is({"-isystem", "-idirafter"})) flags.key.push_back(job.working_directory / flag.value);
    if (!suits_saved_prefix(flag) && flags.unknown.empty()) flags.unknown = flag.words[0];
    flags.quote_folders |= flag.is({"-iquote"});
  }
  return flags;
}

}  // namespace fatwood::preprocess
