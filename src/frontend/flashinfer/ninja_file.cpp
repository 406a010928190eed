#include "frontend/flashinfer/ninja_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "base/shell.h"
#include "base/text.h"

namespace fatwood::ninja {
namespace {

constexpr std::string_view plain_name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

struct Piece {
  std::string_view text;
  bool is_variable = false;
};

using Template = std::vector<Piece>;
using Variables = std::map<std::string_view, std::string>;
using Rule = std::map<std::string_view, Template>;

// Takes the parts of ninja's grammar off the front of a text, each with the spaces that follow it.
class Lexer {
 public:
  Lexer(std::string_view text, fs::path file) : text_(text), rest_(text), file_(std::move(file)) {}

  [[noreturn]] void refuse(std::string_view what) const {
    const auto line = 1 + std::ranges::count(text_.substr(0, text_.size() - rest_.size()), '\n');
    throw OutsideSubset(fmt::format("{}, line {}, has {}", file_.native(), line, what));
  }

  // Passes empty lines and comments. False at the end.
  bool find_statement() {
    do {
      pass_comments();
    } while (take_empty_line());
    return !rest_.empty();
  }

  // Whether an indented line follows.
  bool find_binding() {
    pass_comments();
    if (take_empty_line() || !rest_.starts_with(' ')) return false;
    pass_spaces();
    return true;
  }

  bool take(std::string_view mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    pass_spaces();
    return true;
  }

  void expect(std::string_view mark) {
    if (!take(mark)) refuse(fmt::format("no '{}' where one belongs", mark));
  }

  void end_line() {
    if (!take_empty_line()) refuse("more text than belongs there, or no ending");
  }

  std::string_view name() {
    const std::string_view word = take_name(true);
    pass_spaces();
    return word;
  }

  // From the `=` to the end of the line.
  Template value() {
    expect("=");
    Template value = read_until({"$\r\n\0", 4});
    end_line();
    return value;
  }

  std::vector<Template> paths() {
    std::vector<Template> all;
    while (!rest_.empty() && !contains(":|\r\n", rest_.substr(0, 1))) {
      all.push_back(read_until({"$ :|\r\n\0", 7}));
      pass_spaces();
    }
    return all;
  }

 private:
  [[nodiscard]] std::string_view unindented() const {
    return rest_.substr(std::min(rest_.find_first_not_of(' '), rest_.size()));
  }

  bool take_empty_line() {
    const std::string_view line = unindented();
    if (!line.starts_with('\n') && !line.starts_with("\r\n")) return false;
    take_line(rest_);
    return true;
  }

  void pass_comments() {
    while (unindented().starts_with('#')) {
      if (!take_line(rest_).ends_with('\n')) refuse("a comment with no ending");
    }
  }

  void pass_spaces() {
    for (rest_ = unindented(); rest_.starts_with("$\n") || rest_.starts_with("$\r\n"); rest_ = unindented()) {
      take_line(rest_);
    }
  }

  std::string_view take_front(std::size_t length) {
    const std::string_view front = rest_.substr(0, length);
    rest_.remove_prefix(front.size());
    return front;
  }

  std::string_view take_name(bool with_dots) {
    const auto belongs = [&](char letter) {
      return contains(plain_name_letters, {&letter, 1}) || (with_dots && letter == '.');
    };
    const std::string_view word = take_front(std::ranges::find_if_not(rest_, belongs) - rest_.begin());
    if (word.empty()) refuse("no name where one belongs");
    return word;
  }

  Template read_until(std::string_view stops) {
    Template pieces;
    while (true) {
      pieces.push_back({take_front(rest_.find_first_of(stops))});
      if (rest_.starts_with('\0')) refuse("a NUL character");
      if (!rest_.starts_with('$')) return pieces;
      rest_.remove_prefix(1);
      if (rest_.starts_with('\n') || rest_.starts_with("\r\n")) {
        take_line(rest_);
        rest_ = unindented();
      } else if (rest_.starts_with('$') || rest_.starts_with(' ') || rest_.starts_with(':')) {
        pieces.push_back({take_front(1)});
      } else {
        const bool braced = rest_.starts_with('{');
        if (braced) rest_.remove_prefix(1);
        pieces.push_back({take_name(braced), true});
        if (braced && take_front(1) != "}") refuse("a '${' that is never closed");
      }
    }
  }

  std::string_view text_;
  std::string_view rest_;
  fs::path file_;
};

struct Scope {
  const Scope* parent = nullptr;
  Variables variables;
  std::map<std::string_view, Rule> rules;

  template <typename Value>
  [[nodiscard]] const Value* find(std::map<std::string_view, Value> Scope::*table, std::string_view name) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->parent) {
      if (const auto found = (scope->*table).find(name); found != (scope->*table).end()) return &found->second;
    }
    return nullptr;
  }
};

// A rule's variables take the values that the file has at its end, so commands are made last.
struct PendingEdge {
  std::size_t file = 0;
  Edge edge;
  const Rule* rule = nullptr;  // null for phony
  Scope own;
};

class ManifestReader {
 public:
  explicit ManifestReader(fs::path working_directory) : working_directory_(std::move(working_directory)) {}

  std::vector<ManifestFile> read(const fs::path& file) {
    read_statements(file, nullptr, 0);
    for (PendingEdge& pending : pending_) {
      pending.edge.command = value_for(pending, "command", 0);
      for (const char* name : {"rspfile", "dyndep", "pool"}) {
        if (!value_for(pending, name, 0).empty()) pending.edge.why_unsupported = name;
      }
      if (pending.rule == nullptr) pending.edge.why_unsupported = "phony";
      files_[pending.file].edges.push_back(std::move(pending.edge));
    }
    return std::move(files_);
  }

 private:
  void spend(std::size_t bytes) {
    spent_ += bytes;
    if (spent_ > most_manifest_bytes) {
      throw OutsideSubset(fmt::format("its text expands to more than {} MiB", most_manifest_bytes >> 20));
    }
  }

  template <typename LookUp>
  std::string expand_with(const Template& pieces, const LookUp& look_up) {
    constexpr std::size_t cost_of_piece = 64;  // so that expanding to nothing is not free
    std::string text;
    for (const Piece& piece : pieces) {
      const std::string part = piece.is_variable ? look_up(piece.text) : std::string(piece.text);
      spend(part.size() + cost_of_piece);
      text += part;
    }
    return text;
  }

  static std::string value_in(const Scope& scope, std::string_view name) {
    const std::string* value = scope.find(&Scope::variables, name);
    return value == nullptr ? "" : *value;
  }

  std::string expand(const Template& pieces, const Scope& scope) {
    return expand_with(pieces, [&](std::string_view name) { return value_in(scope, name); });
  }

  std::string value_for(const PendingEdge& pending, std::string_view name, std::size_t depth) {
    if (name == "in") return join_shell_words(pending.edge.inputs);
    if (name == "out") return join_shell_words(pending.edge.outputs);
    if (name == "in_newline") throw OutsideSubset("it uses $in_newline");
    if (pending.rule == nullptr || !pending.rule->contains(name) || pending.own.variables.contains(name)) {
      return value_in(pending.own, name);
    }
    if (depth > pending.rule->size()) throw OutsideSubset(fmt::format("a rule's {} refers to itself", name));
    return expand_with(pending.rule->at(name), [&](auto inner) { return value_for(pending, inner, depth + 1); });
  }

  std::vector<std::string> expand_paths(const std::vector<Template>& paths, const Scope& scope, const Lexer& lexer) {
    std::vector<std::string> all;
    for (const Template& path : paths) {
      all.push_back(fs::path(expand(path, scope)).lexically_normal());
      if (all.back().empty()) lexer.refuse("an empty path");
    }
    return all;
  }

  void read_statements(const fs::path& path, const Scope* parent, std::size_t depth) {
    constexpr std::size_t cost_of_file = 4096;
    if (depth > deepest_subninja)
      throw OutsideSubset(fmt::format("its files nest more than {} deep", deepest_subninja));
    const auto identity = identify(path);
    if (identity) spend(identity->size + cost_of_file);
    auto text = identity && identity->type == FileType::regular ? try_read_file(path) : std::nullopt;
    if (!text) throw OutsideSubset(path.native() + " cannot be read");

    const std::size_t file = files_.size();
    files_.push_back({.path = path, .depth = depth});
    Scope& scope = scopes_.emplace_back(Scope{.parent = parent});
    for (Lexer lexer(texts_.emplace_back(std::move(*text)), path); lexer.find_statement();) {
      const std::string_view word = lexer.name();
      if (word == "build") {
        read_edge(lexer, scope, file);
      } else if (word == "default" || word == "subninja") {
        const std::vector<std::string> paths = expand_paths(lexer.paths(), scope, lexer);
        if (paths.empty() || (word == "subninja" && paths.size() > 1)) lexer.refuse("the wrong number of paths");
        lexer.end_line();
        if (word == "subninja") read_statements(working_directory_ / paths[0], &scope, depth + 1);
        if (word == "default") std::ranges::copy(paths, std::back_inserter(files_[file].defaults));
      } else if (word == "include" || word == "pool") {
        lexer.refuse(fmt::format("the statement '{}'", word));
      } else {
        if (word == "rule") read_rule(lexer, scope);
        if (word != "rule") scope.variables[word] = expand(lexer.value(), scope);
        files_[file].defines_names |= word != "ninja_required_version";
      }
    }
  }

  static void read_rule(Lexer& lexer, Scope& scope) {
    const std::set<std::string_view> known = {"command", "depfile", "deps",    "description",     "dyndep",
                                              "pool",    "restat",  "rspfile", "rspfile_content", "generator"};
    const auto [rule, is_new] = scope.rules.try_emplace(lexer.name());
    if (!is_new || rule->first == "phony") lexer.refuse("a second rule of one name");
    lexer.end_line();
    while (lexer.find_binding()) {
      const std::string_view name = lexer.name();
      if (!known.contains(name)) lexer.refuse(fmt::format("the variable '{}' in a rule", name));
      rule->second[name] = lexer.value();
    }
    if (!rule->second.contains("command")) lexer.refuse("a rule with no command");
  }

  void read_edge(Lexer& lexer, const Scope& scope, std::size_t file) {
    PendingEdge pending{.file = file, .own = {.parent = &scope}};
    const std::vector<Template> outputs = lexer.paths();
    std::vector<Template> others;
    const auto read_others = [&] {
      while (lexer.take("||") || lexer.take("|@") || lexer.take("|")) {
        pending.edge.why_unsupported = "paths after '|'";
        std::ranges::move(lexer.paths(), std::back_inserter(others));
      }
    };
    read_others();
    lexer.expect(":");
    const std::string_view rule = lexer.name();
    pending.rule = scope.find(&Scope::rules, rule);
    if (pending.rule == nullptr && rule != "phony") lexer.refuse(fmt::format("the unknown rule '{}'", rule));
    const std::vector<Template> inputs = lexer.paths();
    read_others();
    lexer.end_line();
    while (lexer.find_binding()) {
      const std::string_view name = lexer.name();
      pending.own.variables[name] = expand(lexer.value(), scope);
    }
    pending.edge.outputs = expand_paths(outputs, pending.own, lexer);
    pending.edge.inputs = expand_paths(inputs, pending.own, lexer);
    pending.edge.other_paths = expand_paths(others, pending.own, lexer);
    pending_.push_back(std::move(pending));
  }

  fs::path working_directory_;
  std::deque<std::string> texts_;  // the names and the pieces are views of these
  std::deque<Scope> scopes_;
  std::vector<PendingEdge> pending_;
  std::vector<ManifestFile> files_;
  std::size_t spent_ = 0;
};

}  // namespace

std::vector<ManifestFile> read_manifest(const fs::path& file, const fs::path& working_directory) {
  return ManifestReader(working_directory).read(file);
}

}  // namespace fatwood::ninja
