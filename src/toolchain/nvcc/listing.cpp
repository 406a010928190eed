#include "toolchain/nvcc/listing.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/shell.h"
#include "base/text.h"

namespace fatwood {
namespace {

constexpr std::string_view name_characters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

// nvcc hands its lines to a shell. Nothing if the shell would do more with this one than split it into words.
std::optional<Arguments> words_of(std::string_view line, const Environment& variables) {
  std::string expanded;
  char quote = 0;
  for (std::size_t position = 0; position < line.size(); ++position) {
    const char character = line[position];
    if (character == '\\' && quote != '\'') {
      expanded += line.substr(position++, 2);
    } else if (character == '$' && quote == '"') {
      const std::string_view rest = line.substr(position + 1);
      const std::string name(rest.substr(0, rest.find_first_not_of(name_characters)));
      if (!variables.contains(name)) return std::nullopt;
      expanded += '"' + quote_shell_word(variables.at(name)) + '"';
      position += name.size();
    } else if (quote == 0 && line.substr(position).starts_with("> ") && line.ends_with("_stderr")) {
      break;  // with --threads, nvcc collects each tool's output in files
    } else if (quote != '\'' && contains(quote == 0 ? "$`;&|<>()*?~#" : "`", {&character, 1})) {
      return std::nullopt;
    } else {
      if (character == quote) {
        quote = 0;
      } else if (quote == 0 && (character == '"' || character == '\'')) {
        quote = character;
      }
      expanded += character;
    }
  }
  if (quote != 0) return std::nullopt;
  return split_shell_words(expanded);
}

}  // namespace

NvccListing parse_nvcc_listing(std::string_view text) {
  NvccListing listing;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (!line.starts_with("#$ ")) {
      listing.remarks += line;
      continue;
    }
    line = trim(line.substr(3));
    const std::size_t name_end = line.find_first_not_of(name_characters);
    if (name_end != std::string_view::npos && name_end > 0 && line[name_end] == '=') {
      listing.variables[std::string(line.substr(0, name_end))] = line.substr(name_end + 1);
    } else if (auto words = words_of(line, listing.variables); words && !words->empty()) {
      listing.commands.push_back(std::move(*words));
    } else {
      listing.why_plain = "nvcc lists a command that needs a shell";
    }
  }
  return listing;
}

}  // namespace fatwood
