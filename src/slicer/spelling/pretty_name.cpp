#include "slicer/spelling/pretty_name.h"

#include <algorithm>
#include <cctype>
#include <cstddef>

namespace fatwood::slicer {
namespace {

constexpr std::string_view unnamed_namespace = "{anonymous}";

bool is_word(std::string_view token) {
  const auto first = static_cast<unsigned char>(token[0]);
  return std::isalnum(first) != 0 || first == '_' || first == '$' || first >= 0x80 || token == unnamed_namespace;
}

class PrettyNameReader {
 public:
  explicit PrettyNameReader(std::string_view text) : text_(text) {
    for (std::size_t at = 0; at < text.size();) {
      std::size_t length = text.substr(at).starts_with("::") ? 2 : 1;
      while (is_word(text.substr(at, 1)) && at + length < text.size() && is_word(text.substr(at + length, 1))) ++length;
      if (text.substr(at).starts_with(unnamed_namespace)) length = unnamed_namespace.size();
      if (text[at] != ' ') tokens_.push_back(text.substr(at, length));
      at += length;
    }
    openers_.assign(tokens_.size(), 0);
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (tokens_[at] == "<" && !is_in_operator(at)) open.push_back(at);
      if (tokens_[at] == "(" && open.empty() && parameters_ == 0) parameters_ = at;
      if (tokens_[at] != ">" || open.empty() || is_in_operator(at)) continue;
      openers_[at] = open.back();
      open.pop_back();
    }
  }

  PrettyName run() {
    PrettyName result;
    const std::size_t bindings = text_.find(" [with ");
    const std::size_t own = parameters_ == 0 ? 0 : start_of_name(last_part_of_own_name());
    if (parameters_ != 0) {
      const std::string name = qualified_name(own, last_part_of_own_name());
      result.scope = name.substr(0, std::min(name.rfind("::"), name.size()));
    }
    std::vector<std::string_view> own_classes;
    for (std::size_t close = own; close < parameters_ && bindings != std::string_view::npos; ++close) {
      if (openers_[close] > 0 && tokens_[close + 1] == "::") own_classes.push_back(between(openers_[close] - 1, close));
    }
    for (std::size_t close = 0; close < tokens_.size(); ++close) {
      if (openers_[close] == 0 || !is_word(tokens_[openers_[close] - 1])) continue;
      const std::size_t name = openers_[close] - 1;
      const bool in_signature = bindings != std::string_view::npos && tokens_[name].data() < text_.data() + bindings;
      if (std::ranges::count(own_classes, between(name, close)) > 0) continue;
      TemplateId id{between(start_of_name(name), close), tokens_[name]};
      id.tokens.assign(tokens_.begin() + name, tokens_.begin() + close + 1);
      id.may_be_dependent = in_signature;
      for (std::size_t at = name; at < close; ++at) {
        if (is_word(tokens_[at])) id.qualified_names.push_back(qualified_name(start_of_name(at), at));
      }
      result.specializations.push_back(std::move(id));
    }
    return result;
  }

 private:
  [[nodiscard]] bool is_in_operator(std::size_t at) const {
    const auto is_symbol = [](std::string_view token) {
      return token == "<" || token == ">" || token == "=" || token == "-";
    };
    for (std::size_t count = 0; at > 0 && count < 3 && is_symbol(tokens_[at]); ++count) --at;
    return tokens_[at] == "operator";
  }

  [[nodiscard]] std::size_t last_part_of_own_name() const {
    std::size_t at = parameters_ - 1;
    while (at > 0 && !is_word(tokens_[at])) --at;
    return at;
  }

  [[nodiscard]] std::size_t start_of_name(std::size_t at) const {
    if (at > 0 && tokens_[at - 1] == "~") --at;
    while (at >= 2 && tokens_[at - 1] == "::") {
      const std::size_t before = openers_[at - 2] > 0 ? openers_[at - 2] - 1 : at - 2;
      if (!is_word(tokens_[before])) break;
      at = before;
    }
    return at;
  }

  [[nodiscard]] std::string qualified_name(std::size_t first, std::size_t last) const {
    std::string name;
    for (std::size_t at = last + 1; at-- > first;) {
      if (openers_[at] > 0) {
        at = openers_[at];
      } else {
        name.insert(0, tokens_[at]);
      }
    }
    return name;
  }

  [[nodiscard]] std::string_view between(std::size_t first, std::size_t last) const {
    return {tokens_[first].data(), tokens_[last].data() + tokens_[last].size()};
  }

  std::string_view text_;
  std::vector<std::string_view> tokens_;
  std::vector<std::size_t> openers_;  // for each `>` that closes arguments; otherwise 0
  std::size_t parameters_ = 0;        // the first `(` outside arguments
};

}  // namespace

PrettyName read_pretty_name(std::string_view text) { return PrettyNameReader(text).run(); }

}  // namespace fatwood::slicer
