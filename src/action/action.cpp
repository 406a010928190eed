#include "action/action.h"

#include <algorithm>

#include "action/rules.h"
#include "base/cpp_text.h"

namespace fatwood {
namespace {

// Where the first absolute path in a word starts: at its beginning, after an option such as -I or -isystem, or after a
// separator.
std::size_t find_absolute_path(std::string_view word) {
  const std::size_t option_end = word.starts_with("-i") ? word.find('/') : word.starts_with('-') ? 2 : 0;
  std::size_t slash = word.find('/');
  while (slash != std::string_view::npos && slash != option_end && is_word_character(word[slash - 1])) {
    slash = word.find('/', slash + 1);
  }
  return slash;
}

}  // namespace

Action::Action(const Digest& tool, Arguments arguments, Environment environment, std::vector<std::string> outputs)
    : tool(tool), arguments(std::move(arguments)), environment(std::move(environment)), outputs(std::move(outputs)) {
  const auto take_path = [&](std::string& word) {
    const std::size_t start = find_absolute_path(word);
    if (start == std::string::npos) return;
    const std::string mark = "<path " + std::to_string(inputs.size()) + '>';
    add_input(mark, digest_of(word));
    word.replace(start, std::string::npos, mark);
  };
  std::ranges::for_each(this->arguments, take_path);
  for (auto& [name, value] : this->environment) take_path(value);
}

Digest Action::digest() const {
  Hasher hasher;
  hasher.add(rules_digest()).add(tool).add(arguments).add(digest_of(environment)).add(outputs);
  for (const auto& [name, content] : inputs) hasher.add(name).add(content);
  return hasher.finish();
}

}  // namespace fatwood
