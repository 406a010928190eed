#include "engine/unit/plain_binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/cpp_text.h"
#include "base/text.h"
#include "plan/module_name.h"

namespace fatwood {
namespace {

constexpr std::size_t string_capacity = 128;
constexpr std::size_t most_functions = 1000;

// No class of the global namespace is among them, so no library's call can find one of the functions.
bool is_of_a_type(std::string_view token) {
  constexpr std::string_view tokens =
      " : < > & const void bool int long unsigned float double int32_t int64_t uint32_t uint64_t size_t at c10 std "
      "torch "
      "Tensor Scalar ScalarType IntArrayRef TensorList optional pair string tuple vector ";
  return contains(tokens, fmt::format(" {} ", token));
}

// Those with an underscore in front may be the compiler's own.
bool is_plain_name(std::string_view token) {
  return !token.empty() && leading_word(token) == token && !is_digit(token[0]) && token[0] != '_' &&
         token != "typeof" && !is_of_a_type(token) && !token.starts_with("fatwood") &&
         std::ranges::all_of(token, [](char letter) { return (letter & 0x80) == 0; });
}

class BindingReader {
 public:
  explicit BindingReader(std::string_view source) : rest_(source) {}

  std::optional<PlainBinding> read() {
    if (contains(rest_, "\\") || contains(rest_, "??")) return std::nullopt;
    read_includes();
    const std::string_view start = rest_;
    while (peek() != "PYBIND11_MODULE") {
      if (binding_.functions.size() == most_functions || !read_declaration()) return std::nullopt;
    }
    binding_.declarations = start.substr(0, start.size() - rest_.size());
    if (!take_all(fmt::format("PYBIND11_MODULE({}, m) {{", module_name_macro))) return std::nullopt;
    binding_.definitions = rest_;
    while (!take_all("}")) {
      if (!read_definition()) return std::nullopt;
    }
    if (!peek().empty()) return std::nullopt;
    binding_.nameless =
        fmt::format("{}{}PYBIND11_MODULE({}, m) {{\n{}}}\n", includes_, declarations_, module_name_macro, definitions_);
    return std::move(binding_);
  }

 private:
  static std::string_view peek_at(std::string_view text) { return take_token(text); }
  [[nodiscard]] std::string_view peek() const { return peek_at(rest_); }

  // All of these tokens, or none.
  bool take_all(std::string_view tokens) {
    std::string_view rest = rest_;
    while (!peek_at(tokens).empty()) {
      if (take_token(rest) != take_token(tokens)) return false;
    }
    rest_ = rest;
    return true;
  }

  void read_includes() {
    while (take_all("#include <")) {
      const std::string line = fmt::format("#include <{}\n", trim(take_line(rest_)));
      if (line != "#include <torch/extension.h>\n" || !contains(includes_, line)) includes_ += line;
    }
  }

  // Writes tokens with no more white space than keeps words apart. `::` and `&&` must have had none.
  bool copy_token() {
    const bool follows_closely = !rest_.empty() && peek().data() == rest_.data();
    const std::string_view token = take_token(rest_);
    const char last = declarations_.empty() ? '\n' : declarations_.back();
    if (token.empty() || (!follows_closely && last == token[0] && (last == ':' || last == '&'))) return false;
    if (is_word_character(last) && is_word_character(token[0])) declarations_ += ' ';
    declarations_ += token;
    return true;
  }

  bool copy_type() {
    bool is_there = false;
    for (int depth = 0; is_of_a_type(peek()) || (depth > 0 && peek() == ",");) {
      depth += peek() == "<" ? 1 : peek() == ">" ? -1 : 0;
      is_there |= peek() != "const";
      if (!copy_token()) return false;
    }
    // Otherwise the next word would be a part of it.
    return is_there && declarations_.back() != ':';
  }

  bool read_parameter(std::size_t first) {
    if (!copy_type()) return false;
    if (is_plain_name(peek())) {
      const std::string_view name = take_token(rest_);
      if (declarations_.ends_with("(void") ||
          std::ranges::count(std::span(binding_.parameters).subspan(first), name) > 0)
        return false;
      binding_.parameters.emplace_back(name);
    }
    if (!take_all("=")) return true;
    // A default has no use here, but it has to be valid.
    const std::string_view value = rest_.substr(0, rest_.find_first_of(",)"));
    if (trim(value).empty() || value.find_first_of("\"'#/(") != std::string_view::npos) return false;
    for (std::string_view tokens = value; !peek_at(tokens).empty();) {
      const std::string_view token = take_token(tokens);
      const bool is_value = token == "true" || token == "false" || token == "nullopt" || token == "f";
      if (is_word_character(token[0]) && !is_digit(token[0]) && !is_of_a_type(token) && !is_value) return false;
    }
    declarations_.append(" = ").append(trim(value));
    rest_.remove_prefix(value.size());
    return true;
  }

  bool read_declaration() {
    if (!copy_type()) return false;
    const std::string_view name = take_token(rest_);
    if (!is_plain_name(name) || name == "m" || name == "main" || find_function(name) != nullptr || !take_all("("))
      return false;
    binding_.functions.emplace_back(fmt::format("fatwood_function_{:03}", binding_.functions.size()), name);
    declarations_.append(" ").append(binding_.functions.back().first).push_back('(');
    const std::size_t first = binding_.parameters.size();
    for (bool has_more = peek() != ")"; has_more;) {
      if (!read_parameter(first)) return false;
      has_more = take_all(",");
      if (has_more) declarations_ += ',';
    }
    declarations_ += ");\n";
    return take_all(");");
  }

  [[nodiscard]] const std::string* find_function(std::string_view name) const {
    const auto found = std::ranges::find(binding_.functions, name, &std::pair<std::string, std::string>::second);
    return found == binding_.functions.end() ? nullptr : &found->first;
  }

  // As an array that others might change, so that the compiler makes no use of its content.
  bool read_string() {
    const std::string_view literal = take_token(rest_);
    if (literal.size() < 2 || literal.size() > string_capacity || literal[0] != '"' || !literal.ends_with('"') ||
        std::ranges::any_of(literal, [](char letter) { return letter < ' ' || letter > '~'; })) {
      return false;
    }
    const std::string array = fmt::format("fatwood_string_{}", binding_.strings.size());
    binding_.strings.emplace_back(array, literal.substr(1, literal.size() - 2));
    declarations_ +=
        fmt::format("__attribute__((visibility(\"hidden\"))) char {}[{}] = \"-\";\n", array, string_capacity);
    definitions_ += fmt::format("static_cast<const char*>({})", array);
    return true;
  }

  bool read_definition() {
    definitions_ += "m.def(";
    if (!take_all("m.def(") || !read_string() || !take_all(",")) return false;
    const bool is_wrapped = rest_.starts_with(" torch::wrap") && take_all("torch::wrap_pybind_function(");
    const bool is_address = take_all("&");
    const std::string* function = find_function(take_token(rest_));
    if (function == nullptr || (is_wrapped && !take_all(")"))) return false;
    const std::string named = (is_address ? "&" : "") + *function;
    definitions_ += is_wrapped ? fmt::format(", torch::wrap_pybind_function({})", named) : ", " + named;
    if (take_all(",")) {
      definitions_ += ", ";
      if (!read_string()) return false;
    }
    definitions_ += ");\n";
    return take_all(");");
  }

  std::string_view rest_;
  PlainBinding binding_;
  std::string includes_;
  std::string declarations_;
  std::string definitions_;
};

}  // namespace

std::optional<PlainBinding> read_plain_binding(std::string_view source) { return BindingReader(source).read(); }

}  // namespace fatwood
