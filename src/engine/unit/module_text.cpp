#include "engine/unit/module_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/cpp_text.h"
#include "base/system.h"
#include "engine/steps/text_keys.h"

namespace fatwood {
namespace {

std::vector<std::string_view> tokens_of(std::string_view text, std::string_view (*take)(std::string_view&)) {
  std::vector<std::string_view> tokens;
  for (std::string_view token = take(text); !token.empty(); token = take(text)) tokens.push_back(token);
  return tokens;
}

// Whether the token is the name of the enclosing function, and may be more than passed on by assert or a check of
// torch.
bool reads_functions_name(std::string_view last, std::string_view token, std::string_view rest) {
  constexpr auto names =
      std::to_array<std::string_view>({"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__builtin_FUNCTION"});
  if (std::ranges::count(names, token) == 0) return false;
  if (last == "__extension__") return take_code_token(rest) != ")";
  return take_code_token(rest) != "," || !take_code_token(rest).starts_with('"') ||
         !starts_with_tokens(rest, ", static_cast");
}

}  // namespace

bool starts_with_tokens(std::string_view text, std::string_view tokens) {
  for (std::string_view token = take_token(tokens); !token.empty(); token = take_token(tokens)) {
    if (take_code_token(text) != token) return false;
  }
  return true;
}

bool ends_with_tokens(std::string_view text, std::string_view tokens) {
  const std::vector<std::string_view> all = tokens_of(text, take_code_token);
  const std::vector<std::string_view> end = tokens_of(tokens, take_token);
  return std::mismatch(end.rbegin(), end.rend(), all.rbegin(), all.rend()).first == end.rend();
}

std::size_t find_module(std::string_view text, std::string_view name) {
  const std::string end = fmt::format("_{}", name);
  for (std::size_t at = find_text(text, end); at != std::string_view::npos; at = find_text(text, end, at + 1)) {
    const auto is_before = [&](std::string_view prefix) { return text.substr(0, at + 1).ends_with(prefix); };
    if (std::ranges::any_of(name_prefixes, is_before)) return text.rfind('\n', at) + 1;
  }
  return std::string_view::npos;
}

std::optional<std::string> without_module_name(std::string_view text, std::string_view name) {
  if (find_text(text, fmt::format("PyInit_{}(", name)) == std::string_view::npos) return std::nullopt;
  std::string result;
  const std::string quoted = fmt::format("\"{}\"", name);
  int strings = 0;
  std::string_view last;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view before = rest;
    const std::string_view token = take_code_token(rest);
    result += before.substr(0, before.size() - rest.size());
    if (reads_functions_name(last, token, rest)) return std::nullopt;
    const auto is_named = [&](std::string_view prefix) {
      return token.starts_with(prefix) && token.substr(prefix.size()) == name;
    };
    if (std::ranges::any_of(name_prefixes, is_named)) {
      result.replace(result.size() - name.size(), name.size(), nameless_module);
    } else if (token == quoted && (last == "," || last == "(") && starts_with_tokens(rest, ", nullptr")) {
      ++strings;
      result.replace(result.size() - name.size() - 1, name.size(), nameless_module);
    }
    last = token;
  }
  return strings == 1 ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace fatwood
