#include "slicer/function_symbol.h"

#include <cctype>
#include <vector>

#include "base/system.h"
#include "slicer/text/words.h"

namespace fatwood::slicer {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_name_byte(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

// Where the bracket that the text ends with opens. Angle brackets inside parentheses may be operators.
std::size_t opener_of_last(std::string_view text) {
  const bool is_angle = text.ends_with('>');
  int parens = 0;
  int angles = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    parens += text[at] == ')' ? 1 : text[at] == '(' ? -1 : 0;
    if (is_angle && parens == 0) angles += text[at] == '>' ? 1 : text[at] == '<' ? -1 : 0;
    if (parens == 0 && angles == 0) return at;
  }
  return npos;
}

void drop_tags(std::string_view& text) {
  while (text.ends_with(']') && text.rfind("[abi:") != npos && text.find(']', text.rfind("[abi:")) == text.size() - 1) {
    text = text.substr(0, text.rfind("[abi:"));
  }
}

bool drop_arguments(std::string_view& text) {
  if (text.ends_with('>')) {
    const std::size_t open = opener_of_last(text);
    if (open == npos) return false;
    text = text.substr(0, open);
  }
  drop_tags(text);
  return true;
}

std::string_view take_identifier(std::string_view& text) {
  std::size_t begin = text.size();
  while (begin > 0 && is_name_byte(text[begin - 1])) --begin;
  const std::string_view identifier = text.substr(begin);
  text = text.substr(0, begin);
  return identifier;
}

// The last `operator` that stands outside all brackets, where it can only be the function's own name.
std::size_t find_operator(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const bool is_keyword = rest.starts_with("operator") && (at == 0 || !is_name_byte(text[at - 1])) &&
                            rest.size() > 8 && !is_name_byte(rest[8]);
    if (is_keyword) return depth == 0 ? at : npos - 1;
    depth += text[at] == '<' || text[at] == '(' ? 1 : text[at] == '>' || text[at] == ')' ? -1 : 0;
  }
  return npos;
}

std::string operator_name(std::string_view text) {
  if (text.starts_with("operator\"\"")) return "operator\"\"";
  std::string joined(text);
  const std::string_view after = text.substr(8);
  const auto is_word = [&](std::string_view word) {
    return after.starts_with(word) && (after.size() == word.size() || !is_name_byte(after[word.size()]));
  };
  if (is_word(" new") || is_word(" delete") || is_word(" co_await")) {
    joined.erase(8, 1);
  } else if (after.starts_with(' ')) {
    return "(conversion)";
  }
  // Template arguments may follow, after a space if the symbol ends in `<`.
  std::string_view longest;
  for_each_listed(operator_names, [&](std::string_view name) {
    if (joined.starts_with(name) && name.size() > longest.size()) longest = name;
  });
  return std::string(longest);
}

void count_parameters(std::string_view list, FunctionSymbol& symbol) {
  int depth = 0;
  symbol.parameters = list.empty() ? 0 : 1;
  for (const char c : list) {
    depth += c == '<' || c == '(' ? 1 : c == '>' || c == ')' ? -1 : 0;
    symbol.parameters += depth == 0 && c == ',' ? 1 : 0;
  }
  // An expression in a type may hold a comparison, which spoils the count.
  symbol.is_variadic = depth != 0 || list.find("...") != npos || list.find(")<") != npos || list.find(")>(") != npos;
}

}  // namespace

bool is_abbreviated(std::string_view name) {
  return is_listed("allocator basic_string basic_istream basic_ostream basic_iostream", name);
}

bool is_data_symbol(const std::string& mangled) {
  if (!mangled.starts_with("_Z")) return false;
  if (is_listed("_ZTV _ZTI _ZTS _ZTT _ZTC _ZTH _ZTW _ZGV", std::string_view(mangled).substr(0, 4))) return true;
  const std::optional<std::string> text = demangle(mangled);
  if (!text) return false;
  for (std::size_t open = text->find('('); open != npos; open = text->find('(', open + 1)) {
    if (!std::string_view(*text).substr(open).starts_with("(anonymous namespace)")) return false;
  }
  return true;
}

std::optional<FunctionSymbol> read_function_symbol(const std::string& mangled) {
  if (!mangled.starts_with("_Z")) return FunctionSymbol{.name = mangled, .mangled = mangled, .is_unmangled = true};
  const std::optional<std::string> demangled = demangle(mangled);
  if (!demangled) return std::nullopt;
  std::string_view text = *demangled;
  const std::size_t close = text.rfind(')');
  if (close == npos || text.find_first_of(":>[", close) != npos) return std::nullopt;
  text = text.substr(0, close + 1);
  const std::size_t open = opener_of_last(text);
  if (open == npos) return std::nullopt;
  FunctionSymbol symbol{.mangled = mangled};
  count_parameters(text.substr(open + 1, close - open - 1), symbol);
  text = text.substr(0, open);

  const std::size_t keyword = find_operator(text);
  if (keyword == npos - 1) return std::nullopt;
  if (keyword != npos) {
    // In `A::operator()()::B::f` it is only a scope.
    if (text.find(")::", keyword) != npos || text.find(") const::", keyword) != npos) return std::nullopt;
    symbol.name = operator_name(text.substr(keyword));
    text = text.substr(0, keyword);
  } else if (drop_arguments(text)) {
    symbol.name = take_identifier(text);
  }
  if (symbol.name.empty()) return std::nullopt;
  if (text.ends_with('~')) {
    symbol.name = "(destructor)";
    text.remove_suffix(1);
  }
  if (!text.ends_with("::")) return symbol;
  text.remove_suffix(2);
  if (!drop_arguments(text)) return std::nullopt;
  symbol.scope = take_identifier(text);
  if (text.ends_with("std::") && is_listed("string istream ostream iostream", symbol.scope))
    symbol.scope.insert(0, "basic_");
  symbol.may_be_constructor = symbol.name == symbol.scope;
  return symbol;
}

}  // namespace fatwood::slicer
