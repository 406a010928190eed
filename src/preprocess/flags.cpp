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

// Builds that differ only in the module's name share the headers that never use it, unless another flag can expand to
// it.
bool is_per_build(std::string_view macro, const PreprocessJob& job) {
  return macro == module_name_macro &&
         std::ranges::count_if(job.flags, [&](const std::string& flag) { return contains(flag, macro); }) == 1;
}

}  // namespace

Flags sort_flags(const PreprocessJob& job) {
  Flags flags;
  for (const Flag& flag : parse_flags(job.flags)) {
    // These change only the form of -E's output, which must be the one that we read.
    if (flag.is({"-P", "-C", "-CC"})) continue;
    append(flags.whole, flag.words);

    if (flag.is({"-include"})) {
      flags.forced.push_back(flag.value);
    } else if (flag.is({"-D"}) && is_per_build(leading_word(flag.value), job)) {
      append(flags.per_build, flag.words);
      flags.per_build_macros.emplace_back(leading_word(flag.value));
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
