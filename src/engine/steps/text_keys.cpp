#include "engine/steps/text_keys.h"

#include <algorithm>
#include <utility>

#include "base/cpp_text.h"
#include "base/system.h"
#include "base/text.h"

namespace fatwood {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_marker(std::string_view line) {
  return (line.size() > 2 && line.starts_with("# ") && is_digit(line[2])) || line.starts_with("#line ");
}

// What a marker says besides a place: compilers judge system headers, other headers and the source itself differently.
class Standing {
 public:
  // Empty unless it has changed.
  std::string after(std::string_view marker) {
    const std::string_view flags = marker.substr(marker.rfind('"') + 1);
    if (!contains(marker, "\"")) return {};
    depth_ += flags.starts_with(" 1") ? 1 : flags.starts_with(" 2") ? -1 : 0;
    const char now = contains(flags, " 3") ? 's' : depth_ > 0 ? 'h' : 'm';
    return std::exchange(last_, now) == now ? std::string() : std::string{'#', now, '\n'};
  }

 private:
  int depth_ = 0;
  char last_ = 'm';
};

// The file and the line that markers give to the next line.
class PresumedPlace {
 public:
  void follow(std::string_view marker) {
    line_ = number_after(marker, " ").value_or(0);
    const std::size_t open = marker.find('"');
    if (open != npos) file_ = marker.substr(open, marker.rfind('"') - open);
  }
  void advance() { ++line_; }
  [[nodiscard]] std::string text() const { return std::to_string(line_).append(file_); }

 private:
  std::string_view file_;
  std::uint64_t line_ = 1;
};

// Tells which positions may be inside a raw string. It takes every R"delimiter( for the start of one, also inside
// another literal, so it can only err towards yes.
class RawStrings {
 public:
  explicit RawStrings(std::string_view text) : text_(text), next_(find_text(text, "R\"")) {}

  // Positions must not decrease from call to call.
  bool may_cover(std::size_t position) {
    for (; next_ < position && end_ < text_.size(); next_ = find_text(text_, "R\"", next_ + 1)) {
      end_ = std::max(end_, end_of_raw_string(text_, next_ + 1).offset);
    }
    return position < end_;
  }

 private:
  std::string_view text_;
  std::size_t next_;
  std::size_t end_ = 0;
};

// The position after the token or character at `position`; npos for a literal that is raw or left open.
std::size_t skip_token(std::string_view text, std::size_t position) {
  if (text[position] == '"' || text[position] == '\'') {
    const LiteralEnd end = end_of_quoted(text, position);
    return end.is_closed ? end.offset : npos;
  }
  const std::string_view word = leading_word(text.substr(position));
  const std::size_t end = position + std::max<std::size_t>(word.size(), 1);
  if (is_raw_prefix(word) && text.substr(end).starts_with('"')) return npos;
  return is_digit(text[position]) && text.substr(end).starts_with('\'') ? skip_literal(text, end) : end;
}

struct Body {
  std::size_t begin = npos;  // after the opening brace
  std::size_t end = npos;    // at the closing one
};

// The body of the function whose declaration is under way at `position`, if it follows the parameters directly.
Body body_after(std::string_view text, std::size_t position) {
  Body body;
  int depth = 0;
  for (char previous = 0; position < text.size(); position = skip_token(text, position)) {
    const std::string_view rest = text.substr(position);
    if (rest[0] == '#') {
      if (!is_marker(rest) && !rest.starts_with("#pragma unroll")) break;
      position = text.find('\n', position);
      if (position == npos) break;
      continue;
    }
    if (depth == 0 && (rest[0] == ';' || rest[0] == '=' || rest.starts_with("requires"))) break;
    if (depth == 0 && rest[0] == '{') {
      if (previous != ')') break;
      body.begin = position + 1;
    }
    if (rest[0] == '(' || rest[0] == '{') ++depth;
    if ((rest[0] == ')' || rest[0] == '}') && --depth < 0) break;
    if (depth == 0 && body.begin != npos) return {body.begin, position};
    if (rest[0] != ' ' && rest[0] != '\n') previous = rest[0];
  }
  return {};
}

// Where glibc's assert, which has these built-ins since 2.38, ends if it begins at `call` and is a statement. In a
// default argument or a member's initialiser they would give the place of a caller.
std::size_t end_of_assert(std::string_view text, std::size_t call) {
  std::string_view rest = text.substr(call);
  const auto next = [&] { return take_code_token(rest); };
  if (next() != "__assert_fail" || next() != "(" || !next().starts_with('"')) return call;
  // cudafe++ writes a long string in pieces.
  while (skip_blanks(rest).starts_with('"')) next();
  for (const std::string_view expected : {",", "__builtin_FILE", "(", ")", ",", "__builtin_LINE", "(", ")", ","}) {
    if (next() != expected) return call;
  }
  std::string_view token = next();
  while (token == "__extension__" || token == "__PRETTY_FUNCTION__" || token == ")") token = next();
  return token == ";" ? text.size() - rest.size() : call;
}

}  // namespace

Digest digest_of_code(std::string_view text, Positions positions) {
  std::string code;
  code.reserve(text.size());
  RawStrings raw_strings(text);
  Standing standing;
  PresumedPlace place;
  std::size_t next_builtin = find_text(text, "__builtin_LINE");
  std::size_t skipped_depth = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t position = text.size() - rest.size();
    const std::string_view line = take_line(rest);
    if (next_builtin < position + line.size()) {
      if (skipped_depth == 0) code += place.text();
      next_builtin = find_text(text, "__builtin_LINE", position + line.size());
    }
    place.advance();
    if ((line[0] == '#' || line[0] == '\n' || skipped_depth > 0) && !raw_strings.may_cover(position)) {
      // Text under #else is compiled, so from there on nothing more is left out.
      if (skipped_depth == 1 && line.starts_with("#el")) skipped_depth = 0;
      if (line == "#if 0\n" || (skipped_depth > 0 && line.starts_with("#if"))) ++skipped_depth;
      if (skipped_depth > 0) {
        if (line.starts_with("#endif")) --skipped_depth;
        if (positions == Positions::kept) code += '\n';
        continue;
      }
      if (positions == Positions::dropped && (line[0] == '\n' || is_marker(line))) {
        if (line[0] == '#') place.follow(line);
        code += standing.after(line);
        continue;
      }
    }
    // It is not certain whether this one counts.
    if (positions == Positions::dropped && is_marker(line)) code += place.text();
    const bool is_indented = positions == Positions::dropped && line[0] == ' ' && !raw_strings.may_cover(position);
    code += is_indented ? skip_blanks(line) : line;
  }
  return digest_of(code);
}

std::string_view take_code_token(std::string_view& text) {
  for (;;) {
    const std::string_view token = take_token(text);
    if (token != "#" || !text.starts_with(' ')) return token;
    take_line(text);
  }
}

Digest digest_of_tokens(std::string_view text) {
  std::string tokens;
  while (!text.empty()) tokens.append(take_token(text)).push_back(' ');
  return digest_of(trim(tokens));
}

std::string without_kernel_bodies(std::string_view text) {
  constexpr std::string_view kernel = "__attribute__((global))";
  std::string result;
  result.reserve(text.size());
  RawStrings raw_strings(text);
  std::size_t copied = 0;
  for (std::size_t found = find_text(text, kernel); found != npos;
       found = find_text(text, kernel, std::max(found + 1, copied))) {
    // A quote before it on its line could mean that it stands in a string.
    const std::size_t before = text.find_last_of("\"\n", found);
    if (raw_strings.may_cover(found) || (before != npos && text[before] == '"')) continue;
    const Body body = body_after(text, found);
    if (body.end == npos) continue;
    result += text.substr(copied, body.begin - copied);
    for (std::string_view rest = text.substr(body.begin, body.end - body.begin); !rest.empty();) {
      const std::string_view line = take_line(rest);
      if (is_marker(line)) {
        result += line;
      } else if (line.ends_with('\n')) {
        result += '\n';
      }
    }
    copied = body.end;
  }
  return result.append(text.substr(copied));
}

bool observes_positions(std::string_view text, bool for_clang) {
  constexpr std::string_view builtin = "__builtin_";
  std::size_t next_assert = find_text(text, "__assert_fail");
  std::size_t excused_until = 0;
  for (std::size_t found = find_text(text, builtin); found != npos; found = find_text(text, builtin, found + 1)) {
    for (; next_assert < found; next_assert = find_text(text, "__assert_fail", next_assert + 1)) {
      excused_until = end_of_assert(text, next_assert);
    }
    if (found < excused_until || text.substr(0, found).ends_with("decltype(")) continue;
    for (const std::string_view name : {"FILE", "LINE", "COLUMN", "source_location"}) {
      if (text.substr(found + builtin.size()).starts_with(name)) return true;
    }
  }
  // Clang spells the type of a lambda as the place where it stands.
  return for_clang && find_text(text, "__PRETTY_FUNCTION__") != npos;
}

bool includes_in_assembly(std::string_view text) {
  return find_text(text, ".incbin") != npos || find_text(text, ".include \\\"") != npos;
}

}  // namespace fatwood
