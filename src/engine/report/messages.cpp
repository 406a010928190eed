#include "engine/report/messages.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/cpp_text.h"
#include "base/text.h"

namespace fatwood {
namespace {

// "file:3:9: warning: ..." from GCC and Clang, "file(3): warning #177-D: ..." from nvcc's front end.
std::optional<Message> parse_headline(std::string_view line) {
  if (line.starts_with(' ')) return std::nullopt;
  std::size_t end = std::string_view::npos;
  for (const std::string_view severity : {": warning", ": error", ": fatal error", ": catastrophic error"}) {
    end = std::min(end, line.find(severity));
  }
  if (end == std::string_view::npos) return std::nullopt;
  return Message{file_of_place(line.substr(0, end)), line.substr(0, end), trim(line.substr(end + 2))};
}

bool leads_up(std::string_view line) {
  constexpr auto signs = std::to_array<std::string_view>(
      {": In ", ": At global scope", ": At top level", ":   required ", ":   recursively ", ":   in "});
  return line.starts_with("In file included from ") || trim(line).starts_with("from ") ||
         (!line.starts_with(' ') && std::ranges::any_of(signs, [&](auto sign) { return contains(line, sign); }));
}

}  // namespace

std::uint64_t Message::line() const {
  return place == file ? 0 : parse_number(leading_word(place.substr(file.size() + 1))).value_or(0);
}

std::string_view Message::wording() const { return trim(headline.substr(headline.find(':') + 1)); }

std::vector<Message> parse_messages(std::string_view output) {
  std::vector<Message> messages(1);
  std::string lead;
  while (!output.empty()) {
    const std::string_view line = take_line(output);
    if (auto message = parse_headline(line)) {
      messages.push_back(std::move(*message));
    } else if (leads_up(line)) {
      lead += line;
      continue;
    }
    messages.back().text.append(std::exchange(lead, {})).append(line);
  }
  messages.back().text += lead;
  return messages;
}

std::string_view file_of_place(std::string_view place) {
  if (place.ends_with(')')) place = place.substr(0, place.rfind('('));
  while (contains(place, ":") && parse_number(place.substr(place.rfind(':') + 1))) {
    place = place.substr(0, place.rfind(':'));
  }
  return place;
}

}  // namespace fatwood
