#include "preprocess/directives.h"

#include <algorithm>
#include <array>

#include "base/cpp_text.h"
#include "base/text.h"

namespace fatwood::preprocess {
namespace {

constexpr auto needs_a_look = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("\n/\"'\\")) table[static_cast<unsigned char>(c)] = true;
  return table;
}();

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text), at_(text.size() - without_byte_order_mark(text).size()) {}

  std::vector<Directive> run() {
    std::vector<Directive> directives;
    bool after_code = false;
    while (skip_space(), at_ < text_.size()) {
      if (text_[at_] == '\n') {
        ++at_;
      } else if (text_[at_] == '#' || text_.substr(at_).starts_with("%:")) {
        directives.push_back(read_directive(after_code));
      } else {
        after_code = true;
        finish_line(nullptr);
      }
    }
    return directives;
  }

 private:
  // The length of the backslash and line feed at an offset, between which compilers allow blanks, or 0.
  [[nodiscard]] std::size_t splice_at(std::size_t offset) const {
    if (text_[offset] != '\\') return 0;
    const std::string_view rest = skip_blanks(text_.substr(offset + 1));
    return rest.starts_with('\n') ? text_.size() - rest.size() + 1 - offset : 0;
  }

  bool skip_comment() {
    if (text_.substr(at_).starts_with("/*")) {
      const std::size_t end = text_.find("*/", at_ + 2);
      at_ = end == std::string_view::npos ? text_.size() : end + 2;
      return true;
    }
    if (!text_.substr(at_).starts_with("//")) return false;
    for (;; ++at_) {
      at_ = std::min(text_.find('\n', at_), text_.size());
      std::size_t last = at_ - 1;
      while (is_blank(text_[last])) --last;
      if (at_ == text_.size() || text_[last] != '\\') return true;
    }
  }

  void skip_space() {
    while (at_ < text_.size()) {
      if (is_blank(text_[at_])) {
        ++at_;
      } else if (const std::size_t splice = splice_at(at_)) {
        at_ += splice;
      } else if (!skip_comment()) {
        return;
      }
    }
  }

  // Moves past the end of the logical line, and copies it without its comments if asked to.
  void finish_line(std::string* copy) {
    while (at_ < text_.size()) {
      const std::size_t begin = at_;
      const char c = text_[at_];
      if (c == '\n') {
        ++at_;
        return;
      }
      if (const std::size_t splice = splice_at(at_)) {
        at_ += splice;
      } else if (c == '/' && skip_comment()) {
        if (copy != nullptr) *copy += ' ';
      } else {
        at_ = c == '"' || c == '\'' ? skip_literal(text_, at_) : at_ + 1;
        while (at_ < text_.size() && !needs_a_look[static_cast<unsigned char>(text_[at_])]) ++at_;
        if (copy != nullptr) *copy += text_.substr(begin, at_ - begin);
      }
    }
  }

  std::size_t line_at(std::size_t offset) {
    line_ += std::count(text_.begin() + counted_, text_.begin() + offset, '\n');
    counted_ = offset;
    return line_;
  }

  Directive read_directive(bool after_code) {
    Directive directive{.begin = at_, .line = line_at(at_), .after_code = after_code};
    at_ += text_[at_] == '#' ? 1 : 2;
    skip_space();
    directive.name = leading_word(text_.substr(at_));
    at_ += directive.name.size();
    skip_space();
    std::string operands;
    if (directive.name.starts_with("include")) {  // neither // nor \ means anything in a header's name
      if (const auto header = parse_header_name(text_.substr(at_))) operands = header->spelling();
      at_ += operands.size();
    }
    finish_line(&operands);
    directive.operands = trim(operands);
    directive.end = at_;
    directive.last_line = line_at(at_ - 1);
    return directive;
  }

  std::string_view text_;
  std::size_t at_;
  std::size_t line_ = 1;
  std::size_t counted_ = 0;
};

}  // namespace

std::vector<Directive> find_directives(std::string_view text) { return Scanner(text).run(); }

bool has_bare_carriage_return(std::string_view text) {
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    if (!text.substr(at).starts_with("\r\n")) return true;
  }
  return false;
}

std::optional<HeaderName> parse_header_name(std::string_view text) {
  constexpr std::size_t longest_path = 4096;
  if (!text.starts_with('<') && !text.starts_with('"')) return std::nullopt;
  const bool quoted = text.front() == '"';
  const std::size_t end = text.substr(0, longest_path).find(quoted ? '"' : '>', 1);
  if (end == std::string_view::npos || end == 1 || contains(text.substr(0, end), "\n")) return std::nullopt;
  return HeaderName{.name = std::string(text.substr(1, end - 1)), .quoted = quoted};
}

}  // namespace fatwood::preprocess
