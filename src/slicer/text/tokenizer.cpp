#include <algorithm>
#include <charconv>
#include <utility>

#include "slicer/cannot_slice.h"
#include "slicer/text/lexeme.h"
#include "slicer/text/text.h"

namespace fatwood::slicer {
namespace {

constexpr std::size_t bytes_per_token = 4;  // a little under what library text has

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Directives are free text, in which a quote need not be closed.
std::vector<std::string_view> identifiers_of(std::string_view line) {
  std::vector<std::string_view> found;
  for (std::size_t at = 0; at < line.size();) {
    if (line[at] == '"') {
      at = std::min(line.find('"', at + 1), line.size()) + 1;
      continue;
    }
    const std::string_view piece = line.substr(at, line.find_first_of("\"' \t\r", at) - at);
    for (std::size_t begin = 0; begin < piece.size();) {
      const Lexeme lexeme = read_lexeme(piece, begin);
      if (lexeme.word == Word::first_identifier) found.push_back(piece.substr(begin, lexeme.end - begin));
      begin = lexeme.end;
    }
    at += std::max<std::size_t>(piece.size(), 1);
  }
  return found;
}

Reach reach_of(std::vector<std::string_view> words) {
  words.resize(std::max<std::size_t>(words.size(), 3), "-");
  if (words[0] != "pragma") return words[0] == "ident" ? Reach::diagnostics : Reach::unknown;
  const bool vendor = words[1] == "GCC" || words[1] == "clang";
  const std::string_view topic = vendor ? words[2] : words[1];
  if (is_listed("unroll nounroll ivdep novector loop nv_exec_check_disable hd_warning_disable nv_abi", topic) ||
      (topic == "omp" && !is_listed("declare begin end threadprivate requires assumes allocate", words[2]))) {
    return Reach::next_construct;
  }
  if (topic.starts_with("nv_diag") || topic.starts_with("diag") ||
      is_listed("warning message system_header once region endregion", topic)) {
    return Reach::diagnostics;
  }
  return is_listed("pack push_options pop_options reset_options target optimize visibility STDC", topic)
             ? Reach::options
             : Reach::unknown;
}

}  // namespace

class Tokenizer {
 public:
  Tokenizer(Text& text, std::span<const std::string> library_roots)
      : text_(text), bytes_(text.bytes_), library_roots_(library_roots) {}

  void run(const Text::Input& input) {
    text_.line_starts_.push_back(0);
    text_.inclusions_.emplace_back();
    text_.markers_.emplace_back();
    std::size_t at = input.saved != nullptr ? replay(input.pieces, *input.saved) : 0;
    tokens_.reserve((bytes_.size() - at + input.appendix.size()) / bytes_per_token);
    text_.segments_.push_back({position(), bytes_});
    if (position() == 0) tokens_.push_back({0, Word::end, 0});
    while (at < bytes_.size()) at = read_next(at);
    close_user_text();
    for (const Position opener : std::exchange(open_brackets_, {})) disown(opener);
    text_.end_ = position();
    tokens_.push_back({static_cast<std::uint32_t>(bytes_.size()), Word::end, 0});
    const std::vector<Range>& users = text_.user_text_;
    if (text_.has_stray_bracket() &&
        (users.empty() || text_.first_stray_ < users.back().begin || users.back().end != text_.end_)) {
      throw CannotSlice("brackets do not match");
    }
    if (!input.appendix.empty()) read_appendix(input.appendix);
  }

 private:
  // Takes the pieces' tokens as they were saved, and reads only their markers and directives. Returns their end.
  std::size_t replay(std::span<const std::string_view> pieces, ArrayReader& saved) {
    text_.words_.load(saved);
    text_.tokens_.saved = saved.take<Token>();
    const Position* end = saved.take<Position>().data();
    make_room(pieces.size(), saved);
    std::size_t at = 0;
    replayed_ = 1;
    for (const std::string_view piece : pieces) {
      const auto start = static_cast<std::uint32_t>(piece.data() - bytes_.data());
      while (at < start) at = read_next(at);
      if (!tokens_.empty()) throw std::logic_error("there is a token between saved pieces");
      text_.segments_.push_back({position(), piece});
      const std::span<const std::uint32_t> lines = saved.take<std::uint32_t>();
      auto line = lines.begin();
      const auto add_lines_until = [&](std::size_t offset) {
        for (; line != lines.end() && *line <= offset; ++line) text_.line_starts_.push_back(start + *line);
      };
      for (const Text::HashLine& hash : saved.take<Text::HashLine>()) {
        add_lines_until(hash.offset);
        replayed_ = hash.next_token;
        read_directive(start + hash.offset);
      }
      add_lines_until(piece.size());
      replayed_ = *end++;
      at = start + piece.size();
    }
    return at;
  }

  // For the lines of those pieces and some more, so that they are not moved.
  void make_room(std::size_t pieces, ArrayReader saved) {
    std::size_t lines = 0;
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      lines += saved.take<std::uint32_t>().size();
      saved.take<Text::HashLine>();
    }
    text_.line_starts_.reserve(lines + lines / 8);
  }

  void read_appendix(std::string_view appendix) {
    text_.segments_.push_back({position(), bytes_ = appendix});
    for (std::size_t at = 0; at < bytes_.size();) {
      at = is_blank(bytes_[at]) || bytes_[at] == '\n' ? at + 1 : read_token(at);
    }
  }

  [[nodiscard]] Position position() const { return replayed_ + static_cast<Position>(tokens_.size()); }
  [[nodiscard]] std::size_t line_end(std::size_t at) const { return std::min(bytes_.find('\n', at), bytes_.size()); }

  std::size_t read_next(std::size_t at) {
    const char c = bytes_[at];
    if (is_blank(c)) return at + 1;
    if (c == '\n') {
      text_.line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
      return at + 1;
    }
    if (c == '#') return read_directive(at);
    if (c == '/' && bytes_.substr(at).starts_with("//")) return line_end(at);
    if (c == '/' && bytes_.substr(at).starts_with("/*")) {
      const std::size_t close = bytes_.find("*/", at + 2);
      if (close == std::string_view::npos) throw CannotSlice("a comment is not closed");
      return count_lines(at, close + 2);
    }
    return read_token(at);
  }

  std::size_t count_lines(std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      if (bytes_[at] == '\n') text_.line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
    }
    return end;
  }

  std::size_t read_token(std::size_t at) {
    auto [end, word] = read_lexeme(bytes_, at);
    if (word == Word::first_identifier) {
      word = text_.words_.intern(bytes_.substr(at, end - at));
    } else if (word <= Word::suffixed_literal) {
      count_lines(at, end);
    } else if (is_opener(word)) {
      if (open_brackets_.size() == Text::nesting_limit) throw CannotSlice("brackets nest more than 1024 deep");
      open_brackets_.push_back(position());
    }
    tokens_.push_back({static_cast<std::uint32_t>(at), word, 0});
    if (is_closer(word)) close_bracket(position() - 1);
    return end;
  }

  void close_bracket(Position closer) {
    const auto opener = static_cast<Word>(static_cast<std::uint32_t>(text_[closer]) - 1);
    while (opener == Word::open_brace && !open_brackets_.empty() && text_[open_brackets_.back()] != opener) {
      disown(open_brackets_.back());
      open_brackets_.pop_back();
    }
    if (open_brackets_.empty() || text_[open_brackets_.back()] != opener) return disown(closer);
    text_.tokens_.change(closer).partner = open_brackets_.back();
    text_.tokens_.change(open_brackets_.back()).partner = closer;
    open_brackets_.pop_back();
  }

  // A bracket without a partner, after all libraries, is a mistake that a compiler finds sooner in a slice.
  void disown(Position bracket) {
    text_.tokens_.change(bracket).word = Word::other_operator;
    text_.first_stray_ = std::min(text_.first_stray_, bracket);
  }

  std::size_t read_directive(std::size_t at) {
    const std::size_t line_start = text_.line_starts_.back();
    if (!trim(bytes_.substr(line_start, at - line_start)).empty()) throw CannotSlice("a # stands inside a line");
    if (replayed_ == 0) text_.hash_lines_.push_back({static_cast<std::uint32_t>(at), position()});
    const std::size_t end = line_end(at);
    const std::string_view line = bytes_.substr(at, end - at);
    const std::string_view rest = trim(line.substr(1));
    if (!rest.empty() && is_digit(rest.front())) {
      read_marker(rest, end + 1);
      return end;
    }
    if (rest.starts_with("define ") || rest.starts_with("undef ")) {
      text_.directives_.push_back({line, position(), Reach::macro, {}});
      return end;
    }
    const std::vector<std::string_view> words = identifiers_of(rest);
    Directive directive{line, position(), reach_of(words), {}};
    if (directive.reach != Reach::diagnostics) {
      for (const std::string_view word : words) directive.identifiers.push_back(text_.words_.intern(word));
    }
    text_.directives_.push_back(std::move(directive));
    return end;
  }

  // `12 "file" flags`: flag 1 enters the file, 2 returns to it, and 3 makes it a system header.
  void read_marker(std::string_view rest, std::size_t next_line) {
    const LineMarker previous = text_.markers_.back();
    LineMarker marker = previous;
    marker.offset = static_cast<std::uint32_t>(next_line);
    marker.first_token = position();
    std::from_chars(rest.data(), rest.data() + rest.size(), marker.line);
    const std::size_t open = rest.find('"');
    std::string_view flags;
    if (open != std::string_view::npos) {
      const std::size_t end = rest.rfind('"') + 1;
      marker.file = rest.substr(open, end - open);
      flags = rest.substr(end);
      marker.flags = flags.substr(std::min(flags.find(" 3"), flags.size()));
    }
    if (flags.starts_with(" 1")) {
      marker.inclusion = enter(marker, previous, rest);
    } else if (flags.starts_with(" 2")) {
      marker.inclusion = text_.inclusions_[previous.inclusion].parent;
    }
    if (marker.inclusion != previous.inclusion) close_user_text();
    text_.markers_.push_back(marker);
  }

  // Only the entry decides what is library text: GCC also sets flag 3 around a system macro in the user's file.
  std::uint32_t enter(const LineMarker& marker, const LineMarker& parent, std::string_view where) {
    const std::string_view path = marker.file.substr(1);
    const bool library =
        !marker.flags.empty() ||
        std::any_of(library_roots_.begin(), library_roots_.end(), [&](const std::string& root) {
          return !root.empty() && path.starts_with(root) && (root.back() == '/' || path.substr(root.size(), 1) == "/");
        });
    const std::uint32_t depth = text_.inclusions_[parent.inclusion].depth + 1;
    if (depth > Text::nesting_limit) throw CannotSlice("includes nest more than 1024 deep");
    text_.inclusions_.push_back({parent.inclusion, depth, static_cast<std::uint32_t>(text_.markers_.size()),
                                 text_.locate(where).line, library});
    return static_cast<std::uint32_t>(text_.inclusions_.size() - 1);
  }

  void close_user_text() {
    const Range stretch{stretch_begin_, position()};
    if (!stretch.empty() && !text_.inclusions_[text_.markers_.back().inclusion].library) {
      text_.user_text_.push_back(stretch);
    }
    stretch_begin_ = position();
  }

  Text& text_;
  std::vector<Token>& tokens_ = text_.tokens_.added;
  std::string_view bytes_;
  std::span<const std::string> library_roots_;
  std::vector<Position> open_brackets_;
  Position stretch_begin_ = 1;
  Position replayed_ = 0;
};

Text::Text(const Input& input, std::span<const std::string> library_roots) : bytes_(input.bytes) {
  if (bytes_.size() > size_limit) throw CannotSlice("the preprocessed text is larger than 1 GiB");
  Tokenizer(*this, library_roots).run(input);
}

}  // namespace fatwood::slicer
