#include "slicer/text/text.h"

#include <algorithm>

#include "slicer/text/lexeme.h"

namespace fatwood::slicer {

bool Text::has_identifier(Range range) const {
  for (Position at = range.begin; at < range.end; ++at) {
    if (is_identifier((*this)[at])) return true;
  }
  return false;
}

bool Text::has(Range range, Word word) const {
  for (Position at = range.begin; at < range.end; ++at) {
    if ((*this)[at] == word) return true;
  }
  return false;
}

std::string_view Text::spelling(Range range) const {
  if (range.empty() || range.begin < all().begin || range.end > all().end) return {};
  const std::size_t begin = tokens_[range.begin].offset;
  return bytes_.substr(begin, read_lexeme(bytes_, tokens_[range.end - 1].offset).end - begin);
}

Location Text::locate(std::string_view piece) const {
  const auto offset = static_cast<std::uint32_t>(piece.data() - bytes_.data());
  const LineMarker& marker = *std::prev(std::upper_bound(
      markers_.begin(), markers_.end(), offset, [](std::uint32_t at, const LineMarker& m) { return at < m.offset; }));
  const auto line = std::prev(std::upper_bound(line_starts_.begin(), line_starts_.end(), offset));
  const auto marker_line = std::lower_bound(line_starts_.begin(), line, marker.offset);
  return {&marker, marker.line + static_cast<std::uint32_t>(line - marker_line), offset - *line};
}

bool Text::has_user_text(Range range) const {
  const auto first =
      std::partition_point(user_text_.begin(), user_text_.end(), [&](Range user) { return user.end <= range.begin; });
  return first != user_text_.end() && first->begin < range.end;
}

std::span<const Directive> Text::directives(Range range) const {
  const auto first_from = [&](Position position) {
    return std::partition_point(directives_.begin(), directives_.end(),
                                [&](const Directive& directive) { return directive.next_token < position; });
  };
  return {first_from(range.begin), first_from(std::max(range.begin, range.end))};
}

}  // namespace fatwood::slicer
