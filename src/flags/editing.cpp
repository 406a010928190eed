#include "flags/editing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>

#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

namespace fatwood {

Arguments system_includes(const std::vector<fs::path>& folders) {
  Arguments flags;
  for (const fs::path& folder : folders) {
    // -isystem /usr/include breaks the #include_next of the C++ library.
    if (!folder.empty() && folder != "/usr/include") append(flags, {"-isystem", folder});
  }
  return flags;
}

Arguments listed_items(const Arguments& lists) {
  std::string text = fmt::to_string(fmt::join(lists, " "));
  for (const char separator : std::string_view(",;\t\r\n")) std::ranges::replace(text, separator, ' ');
  Arguments items;
  for (const std::string_view item : split(text, ' ')) {
    if (!item.empty()) items.emplace_back(item);
  }
  return items;
}

bool raise_cxx17_to_cxx20(Arguments& words) {
  bool changed = false;
  std::string_view previous;
  for (std::string& word : words) {
    const bool passed_to_host = word.starts_with("-Xcompiler=") || word.starts_with("--compiler-options=") ||
                                previous == "-Xcompiler" || previous == "--compiler-options";
    const bool names_standard = word.starts_with("-std=") || word.starts_with("--std=") || word.starts_with("/std:") ||
                                previous == "-std" || previous == "--std" ||
                                (passed_to_host && contains(word, "-std="));
    if (names_standard) {
      const std::string raised = replace_all(replace_all(word, "++17", "++20"), "++1z", "++20");
      changed = changed || raised != word;
      word = raised;
    }
    previous = word;
  }
  return changed;
}

void anchor_paths(Arguments& words, const fs::path& directory, Dialect dialect) {
  const auto anchored_file = [&](const std::string& word) {
    const std::string mark = word.starts_with('@') ? "@" : "";
    const fs::path file = directory / word.substr(mark.size());
    // A word without a suffix, such as the value of -l or -x, may have a program's name by chance.
    const auto identity = file.extension().empty() ? std::nullopt : identify(file);
    return identity && identity->type == FileType::regular ? mark + file.native() : word;
  };
  Arguments anchored;
  for (const Flag& flag : parse_flags(words, dialect)) {
    if (!flag.is({"-I", "-L", "-isystem", "-iquote", "-idirafter"}) || flag.lacks_value) {
      std::ranges::transform(flag.words, std::back_inserter(anchored), anchored_file);
      continue;
    }
    Arguments folders;
    for (const std::string& folder : values_of(flag.words, {flag.name}, dialect)) folders.push_back(directory / folder);
    append(anchored, flag.with_value(fmt::to_string(fmt::join(folders, ","))));
  }
  words = std::move(anchored);
}

}  // namespace fatwood
