#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slicer/text/saved_arrays.h"
#include "slicer/text/words.h"

namespace fatwood::slicer {

// The number of a token.
using Position = std::uint32_t;
inline constexpr Position nowhere = std::numeric_limits<Position>::max();

struct Range {
  Position begin = 0;
  Position end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
  [[nodiscard]] bool contains(Position position) const { return position >= begin && position < end; }
};

struct Token {
  std::uint32_t offset;  // in its segment
  Word word;
  Position partner;  // of a round, square or curly bracket
};

// A line marker: from `offset` on, the text is at this line of this file.
struct LineMarker {
  std::uint32_t offset = 0;
  Position first_token = 0;
  std::uint32_t line = 1;
  std::uint32_t inclusion = 0;
  std::string_view file;   // with its quotes and escapes
  std::string_view flags;  // those that say "system header", with a space before them
};

// One reading of a file by the preprocessor. The first is the main file, and its own parent.
struct Inclusion {
  std::uint32_t parent = 0;
  std::uint32_t depth = 0;
  std::uint32_t entry = 0;  // the marker that enters it
  std::uint32_t line_in_parent = 0;
  bool library = false;
};

// What a line that starts with `#`, and is no line marker, acts on.
enum class Reach : std::uint8_t {
  next_construct,  // it goes when that goes
  macro,           // the user's own text, once that is restored
  diagnostics,     // until further notice; legal between any declarations
  options,         // until further notice; it changes the code
  unknown,
};

struct Directive {
  std::string_view line;
  Position next_token = 0;
  Reach reach = Reach::unknown;
  std::vector<Word> identifiers;
};

struct Location {
  const LineMarker* marker = nullptr;
  std::uint32_t line = 0;
  std::uint32_t column = 0;  // from 0, in bytes
};

// A preprocessor's output, as tokens. Token 0 and the last are Word::end, and so is everything out of range.
class Text {
 public:
  static constexpr std::size_t size_limit = std::size_t{1} << 30;
  static constexpr std::size_t nesting_limit = 1024;

  // All of it must outlive the text.
  struct Input {
    std::string_view bytes;
    std::span<const std::string_view> pieces;  // of the bytes, whose tokens are read from `saved`
    ArrayReader* saved = nullptr;
    std::string_view appendix;  // code of our own, whose tokens follow the last
  };

  // Throws CannotSlice.
  Text(const Input& input, std::span<const std::string> library_roots);

  // For a text that ends with the pieces.
  void save(std::span<const std::string_view> pieces, ArrayWriter& writer) const;

  [[nodiscard]] Word operator[](Position position) const {
    return position < tokens_.saved.size() || position < tokens_.size() ? tokens_[position].word : Word::end;
  }
  [[nodiscard]] Position partner(Position bracket) const { return tokens_[bracket].partner; }
  // The next position at the same depth of brackets.
  [[nodiscard]] Position step(Position position) const {
    return (is_opener((*this)[position]) ? partner(position) : position) + 1;
  }
  [[nodiscard]] Range all() const { return {1, end_}; }
  [[nodiscard]] Range unsaved() const { return {std::max<Position>(tokens_.saved.size(), 1), end_}; }
  [[nodiscard]] Range appendix() const { return {end_ + 1, static_cast<Position>(tokens_.size())}; }
  [[nodiscard]] bool has_stray_bracket() const { return first_stray_ != nowhere; }
  [[nodiscard]] bool has(Range range, Word word) const;
  [[nodiscard]] bool has_identifier(Range range) const;

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::string_view spelling(Position position) const { return spelling({position, position + 1}); }
  // From the first token's first byte to the last token's last.
  [[nodiscard]] std::string_view spelling(Range range) const;
  // `piece` lies in bytes().
  [[nodiscard]] Location locate(std::string_view piece) const;
  [[nodiscard]] Location locate(Position position) const;
  [[nodiscard]] bool has_user_text(Range range) const;
  [[nodiscard]] std::span<const Range> user_text() const { return user_text_; }
  [[nodiscard]] bool is_librarys(const Directive& directive) const;

  [[nodiscard]] const WordTable& words() const { return words_; }
  [[nodiscard]] std::span<const LineMarker> markers() const { return markers_; }
  [[nodiscard]] const std::vector<Inclusion>& inclusions() const { return inclusions_; }
  // Those whose next token is in the range.
  [[nodiscard]] std::span<const Directive> directives(Range range) const;

 private:
  friend class Tokenizer;

  struct Segment {
    Position first = 0;
    std::string_view bytes;
  };
  // A line marker or a directive.
  struct HashLine {
    std::uint32_t offset = 0;
    Position next_token = 0;
  };

  [[nodiscard]] std::string_view bytes_around(Position position) const;

  std::string_view bytes_;
  WordTable words_;
  Extended<Token> tokens_;
  Position end_ = 0;
  Position first_stray_ = nowhere;
  std::vector<Segment> segments_;
  LargeVector<HashLine> hash_lines_;  // to be saved, so none if the text was loaded
  LargeVector<std::uint32_t> line_starts_;
  LargeVector<LineMarker> markers_;
  std::vector<Inclusion> inclusions_;
  LargeVector<Directive> directives_;
  std::vector<Range> user_text_;
};

}  // namespace fatwood::slicer
