#include "flags/nvcc.h"

#include <algorithm>

#include "base/text.h"
#include "flags/parser.h"

namespace fatwood {

Arguments with_nvcc_variables(const Request& request, const Source& source) {
  Arguments flags;
  const auto add_variable = [&](const char* name) {
    const std::string text = variable(request.environment, name);
    for (const std::string_view word : split(text, ' ')) {
      if (!word.empty()) flags.emplace_back(word);
    }
  };
  add_variable("NVCC_PREPEND_FLAGS");
  std::ranges::move(with_leading_flags(request.nvcc, source.flags), std::back_inserter(flags));
  add_variable("NVCC_APPEND_FLAGS");
  return flags;
}

Arguments nvcc_defaults(const Arguments& defaults, const Arguments& flags) {
  const std::vector<Flag> given = parse_flags(flags, Dialect::nvcc);
  Arguments needed;
  for (const Flag& flag : parse_flags(defaults, Dialect::nvcc)) {
    if (std::ranges::count(given, flag.name, &Flag::name) == 0) append(needed, flag.words);
  }
  return needed;
}

Arguments handed_on_by_nvcc(std::span<const std::string> flags, std::string_view option) {
  Arguments words;
  // The tool is started by a shell.
  for (const std::string& value : values_of(flags, {option}, Dialect::nvcc)) {
    for (const std::string_view word : split(value, ' ')) {
      if (!word.empty()) words.emplace_back(word);
    }
  }
  return words;
}

Arguments host_flags_of_nvcc(std::span<const std::string> flags) {
  Arguments words = handed_on_by_nvcc(flags, "-Xcompiler");
  if (std::ranges::none_of(flags, [](const std::string& flag) { return contains(flag, "-forward-unknown-"); })) {
    return words;
  }
  for (const Flag& flag : parse_flags(flags, Dialect::nvcc)) {
    if (flag.effect == Effect::unknown) append(words, flag.words);
  }
  return words;
}

bool names_cuda_architecture(std::span<const std::string> flags) {
  return !values_of(flags, {"-gencode", "-arch"}, Dialect::nvcc).empty();
}

}  // namespace fatwood
