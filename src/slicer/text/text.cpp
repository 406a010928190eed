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

std::string_view Text::bytes_around(Position position) const {
  auto segment = segments_.rbegin();
  while (segment->first > position && &*segment != &segments_.front()) ++segment;
  return segment->bytes;
}

std::string_view Text::spelling(Range range) const {
  if (range.empty() || (*this)[range.begin] == Word::end || (*this)[range.end - 1] == Word::end) return {};
  const std::string_view last = bytes_around(range.end - 1);
  const char* end = last.data() + read_lexeme(last, tokens_[range.end - 1].offset).end;
  return {bytes_around(range.begin).data() + tokens_[range.begin].offset, end};
}

Location Text::locate(Position position) const {
  position = std::min(position, end_);
  return locate(bytes_around(position).substr(tokens_[position].offset));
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

bool Text::is_librarys(const Directive& directive) const {
  return inclusions_[locate(directive.line).marker->inclusion].library;
}

// Offsets are saved as from the start of their piece, since the markers before it name the source.
void Text::save(std::span<const std::string_view> pieces, ArrayWriter& writer) const {
  words_.save(writer);
  std::vector<Token> tokens(tokens_.added.begin(), tokens_.added.begin() + end_);
  std::vector<Position> ends;
  Position at = 1;
  for (const std::string_view piece : pieces) {
    const auto start = static_cast<std::uint32_t>(piece.data() - bytes_.data());
    for (; at < end_ && tokens[at].offset < start + piece.size(); ++at) tokens[at].offset -= start;
    ends.push_back(at);
  }
  writer.put(tokens);
  writer.put(ends);
  for (const std::string_view piece : pieces) {
    const auto start = static_cast<std::uint32_t>(piece.data() - bytes_.data());
    std::vector<std::uint32_t> lines;
    for (const std::uint32_t line : line_starts_) {
      if (line > start && line <= start + piece.size()) lines.push_back(line - start);
    }
    std::vector<HashLine> hashes;
    for (const auto& [offset, next_token] : hash_lines_) {
      if (offset >= start && offset < start + piece.size()) hashes.push_back({offset - start, next_token});
    }
    writer.put(lines);
    writer.put(hashes);
  }
}

std::span<const Directive> Text::directives(Range range) const {
  const auto first_from = [&](Position position) {
    return std::partition_point(directives_.begin(), directives_.end(),
                                [&](const Directive& directive) { return directive.next_token < position; });
  };
  return {first_from(range.begin), first_from(std::max(range.begin, range.end))};
}

}  // namespace fatwood::slicer
