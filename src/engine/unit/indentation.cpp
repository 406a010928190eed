#include "engine/unit/indentation.h"

#include <cstddef>
#include <vector>

#include "base/cpp_text.h"

namespace fatwood {
namespace {

constexpr std::size_t tab_width = 8;
// Of unbraced statements in each other. Past it the answer is yes, so that the time stays linear.
constexpr int deepest_statement = 32;

class Statements {
 public:
  explicit Statements(std::string_view source) {
    Token at;
    std::vector<std::size_t> open;
    bool in_directive = false;
    const char* measured = source.data();
    while (!(at.text = take_token(source)).empty()) {
      const std::size_t line = at.line;
      for (bool spliced = false; measured != at.text.data(); ++measured) {
        at.column = *measured == '\t' ? (at.column / tab_width + 1) * tab_width : at.column + 1;
        if (*measured == '\n') {
          at = {.text = at.text, .line = at.line + 1};
          in_directive &= spliced;
        }
        spliced = *measured == '\\' || (spliced && *measured == '\r');
      }
      if (at.line != line || tokens_.empty()) at.indentation = at.column;
      in_directive |= at.text == "#";
      if (in_directive) continue;
      if (at.text == "(" || at.text == "{") open.push_back(tokens_.size());
      if ((at.text == ")" || at.text == "}") && !open.empty()) {
        tokens_[open.back()].end = tokens_.size() + 1;
        open.pop_back();
      }
      tokens_.push_back(at);
    }
  }

  [[nodiscard]] bool has_misleading_one() const {
    for (std::size_t guard = 0; guard < tokens_.size(); ++guard) {
      const bool is_else = word(guard) == "else" && word(guard + 1) != "if";
      if ((is_else || is_guard(guard)) && misleads(guard, is_else ? guard + 1 : after_condition(guard))) return true;
    }
    return false;
  }

 private:
  struct Token {
    std::string_view text;
    std::size_t line = 0;
    std::size_t column = 0;
    std::size_t indentation = 0;  // of its line
    std::size_t end = 0;          // after the partner of an opening bracket
  };
  static constexpr std::size_t too_deep = 0;

  [[nodiscard]] std::string_view word(std::size_t at) const { return at < tokens_.size() ? tokens_[at].text : ""; }
  [[nodiscard]] bool is_guard(std::size_t at) const {
    return word(at) == "if" || word(at) == "for" || word(at) == "while";
  }
  [[nodiscard]] std::size_t step(std::size_t at) const {
    return at < tokens_.size() && tokens_[at].end != 0 ? tokens_[at].end : at + 1;
  }
  [[nodiscard]] std::size_t after_condition(std::size_t guard) const {
    return step(word(guard + 1) == "constexpr" ? guard + 2 : guard + 1);
  }

  [[nodiscard]] std::size_t after_statement(std::size_t at, int depth) const {
    if (depth == deepest_statement) return too_deep;
    while (is_guard(at) || word(at) == "switch") {
      const bool is_if = word(at) == "if";
      at = after_statement(after_condition(at), depth + 1);
      if (at == too_deep || !is_if || word(at) != "else") return at;
      ++at;
    }
    if (word(at) == "{") return step(at);
    while (!word(at).empty() && word(at) != ";" && word(at) != "}") at = step(at);
    return word(at) == ";" ? at + 1 : at;
  }

  [[nodiscard]] bool misleads(std::size_t guard_at, std::size_t body_at) const {
    if (body_at >= tokens_.size() || word(body_at) == "{") return false;
    const std::size_t next_at = after_statement(body_at, 0);
    if (next_at == too_deep) return true;
    if (word(next_at).empty() || word(next_at) == "}" || word(next_at) == "else" || word(next_at) == ";") return false;
    const Token& guard = tokens_[guard_at];
    const Token& body = tokens_[body_at];
    const Token& next = tokens_[next_at];
    if (next.line == body.line) return guard.line < body.line || guard.column == guard.indentation;
    if (body.text == ";") return next.text == "{" || next.column > guard.indentation;
    return next.column > guard.indentation && (next.column == body.column || next.column == body.indentation);
  }

  std::vector<Token> tokens_;
};

}  // namespace

bool may_be_misleadingly_indented(std::string_view source) { return Statements(source).has_misleading_one(); }

}  // namespace fatwood
