#include "object/ptx.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/error.h"

namespace fatwood::object {
namespace {

bool continues_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$'; }

class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) {}

  // Empty at the end. A directive or a suffix, such as ".u32", is one token.
  std::string_view next() {
    while (!rest_.empty()) {
      if (static_cast<unsigned char>(rest_.front()) <= ' ') {
        take(1);
      } else if (rest_.starts_with("//")) {
        take_line();
      } else if (rest_.starts_with("/*")) {
        take_through("*/", 2);
      } else if (rest_.starts_with('"')) {
        return take_through("\"", 1);
      } else if (continues_word(rest_.front()) || rest_.front() == '.' || rest_.front() == '%') {
        return take(std::find_if_not(rest_.begin() + 1, rest_.end(), continues_word) - rest_.begin());
      } else {
        return take(1);
      }
    }
    return {};
  }

  std::string_view take_line() { return take_through("\n", 0); }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_through(std::string_view end, std::size_t from) {
    return take(std::min(rest_.find(end, from), rest_.size()) + end.size());
  }

  std::string_view rest_;
};

int nesting_step(std::string_view token) {
  if (token == "(" || token == "{" || token == "[") return 1;
  return token == ")" || token == "}" || token == "]" ? -1 : 0;
}

// The name is the first word outside brackets, which skips a function's results and any attributes.
void describe(PtxItem& item) {
  int depth = 0;
  bool variable = false;
  for (const std::string_view token : item.tokens) {
    depth += nesting_step(token);
    if (depth != 0) continue;
    if (token == ".entry") item.kind = PtxItem::Kind::entry;
    if (token == ".func") item.kind = PtxItem::Kind::function;
    variable |= token == ".global" || token == ".const" || token == ".shared" || token == ".local";
    if (!is_ptx_name(token)) continue;
    if (item.kind == PtxItem::Kind::other && variable) item.kind = PtxItem::Kind::variable;
    if (item.kind != PtxItem::Kind::other) item.name = token;
    break;
  }
  item.defined = item.kind == PtxItem::Kind::variable ? !item.has(".extern") : item.tokens.back() == "}";
}

}  // namespace

bool PtxItem::has(std::string_view token) const { return std::ranges::find(tokens, token) != tokens.end(); }

bool is_ptx_name(std::string_view token) {
  return std::isalpha(static_cast<unsigned char>(token.front())) != 0 || token.front() == '_' || token.front() == '$';
}

std::vector<PtxItem> read_ptx(std::string_view text) {
  std::vector<PtxItem> items;
  Lexer lexer(text);
  PtxItem item;
  int depth = 0;
  bool initialiser = false;
  for (std::string_view token; !(token = lexer.next()).empty() && depth >= 0;) {
    // These end with their line, and not with a semicolon.
    if (token == ".file" || token == ".loc") {
      lexer.take_line();
      continue;
    }
    if (item.tokens.empty() && (token == ".version" || token == ".target" || token == ".address_size")) {
      items.push_back({.tokens = {token, lexer.take_line()}});
      continue;
    }
    item.tokens.push_back(token);
    depth += nesting_step(token);
    initialiser |= depth == 0 && token == "=";
    // A .pragma may stand between a function's parameters and its body.
    const bool inner_pragma = item.tokens.size() > 3 && item.tokens[item.tokens.size() - 3] == ".pragma";
    if (depth == 0 && ((token == ";" && !inner_pragma) || (token == "}" && !initialiser))) {
      describe(item);
      if (item.tokens.front() != ".section") items.push_back(std::move(item));
      item = {};
      initialiser = false;
    }
  }
  if (depth != 0 || !item.tokens.empty()) throw Error(ErrorKind::damaged, "the PTX ends in the middle of a statement");
  return items;
}

}  // namespace fatwood::object
