#include "flags/shell_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/system.h"
#include "base/text.h"

namespace fatwood {
namespace {

// Stands for a $ that is not doubled, in flags that are not torch's. No flag has this character.
constexpr char single_dollar = '\0';

bool is_one_of(char letter, std::string_view set) { return set.find(letter) != std::string_view::npos; }

// The name at the start of the text. Ninja's may have dashes.
std::string_view leading_name(std::string_view text, std::string_view also) {
  const auto is_part = [&](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || is_one_of(c, also); };
  return text.substr(0, std::ranges::find_if_not(text, is_part) - text.begin());
}

// Takes NAME or {NAME} from the start of the text. Empty, with nothing taken, if it starts with neither.
std::string take_variable_name(std::string_view& text, std::string_view also) {
  const bool braced = text.starts_with('{');
  const std::string_view name = leading_name(text.substr(braced ? 1 : 0), also);
  if (name.empty() || (braced && !text.substr(name.size() + 1).starts_with('}'))) return {};
  text.remove_prefix(name.size() + (braced ? 2 : 0));
  return std::string(name);
}

std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const char letter : text) (is_one_of(letter, "*?[]\\") ? pattern += '\\' : pattern) += letter;
  return pattern;
}

class Expander {
 public:
  explicit Expander(const ShellContext& context) : context_(context) {}

  // A quote may open in one flag and close in another.
  void add_flag(const std::string& flag) {
    flag_ = trim(flag);
    if (flag_.find('\0') != std::string::npos) throw Error(ErrorKind::bad_value, "a flag contains a NUL character");
    const std::string text = after_ninja(flag_) + ' ';
    for (std::string_view rest = text; !rest.empty();) {
      const char letter = rest.front();
      rest.remove_prefix(1);
      read(letter, rest);
    }
  }

  Arguments finish() {
    if (quote_ != 0)
      refuse(fmt::format("leaves a {} that is never closed. Close it, or put a backslash before it.", quote_));
    end_word();
    return std::move(words_);
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw Error(ErrorKind::bad_value, fmt::format("The flag {} {}", flag_, problem));
  }

  [[noreturn]] void refuse_command() const {
    refuse(
        "has a command in it, and fatwood runs none.\n"
        "Run it first, for example with subprocess.check_output, and pass what it prints.");
  }

  void note_empty(const std::string& name, std::string_view why) const {
    const std::string problem = fmt::format(
        "names {0}, which {1}. Write $${0} for a variable of the environment, and '$${0}' in single quotes to pass "
        "${0} on as it is.",
        name, why);
    if (!context_.warn) refuse(problem);
    context_.warn(fmt::format("The flag {} {} As with torch, the name is left out.", flag_, problem));
  }

  [[nodiscard]] std::string after_ninja(std::string_view text) const {
    std::string result;
    while (!text.empty()) {
      const char letter = text.front();
      text.remove_prefix(1);
      if (letter != '$') {
        result += letter;
      } else if (!context_.warn && !text.starts_with('$')) {
        result += single_dollar;
      } else if (!text.empty() && is_one_of(text.front(), "$ :")) {
        result += text.front();
        text.remove_prefix(1);
      } else if (text.starts_with('(')) {
        refuse_command();
      } else {
        const std::string name = take_variable_name(text, "_-");
        const bool is_torchs = name.ends_with("flags") || name == "cxx" || name == "nvcc";
        if (name.empty() || is_torchs) refuse("has a $ that ninja would not pass on. Write $$ for a dollar sign.");
        note_empty(name, "ninja takes for a variable of its own that has no value");
      }
    }
    return result;
  }

  // Whether a backslash before this text takes the next character.
  [[nodiscard]] bool escapes(std::string_view rest) const {
    if (rest.empty() || quote_ == '\'') return false;
    return quote_ == 0 || rest.front() == single_dollar || is_one_of(rest.front(), "$`\"\\\n");
  }

  void read(char letter, std::string_view& rest) {
    const bool acts_in_double_quotes = is_one_of(letter, "$`") || letter == single_dollar;
    if (quote_ != 0 ? letter == quote_ : is_one_of(letter, "'\"")) {
      quote_ = quote_ != 0 ? '\0' : letter;
      in_word_ = true;
    } else if (letter == '\\' && escapes(rest)) {
      if (rest.front() != '\n') add_quoted(rest.substr(0, 1));
      rest.remove_prefix(1);
    } else if (quote_ == '\'' || (quote_ == '"' && !acts_in_double_quotes)) {
      add_quoted({&letter, 1});
    } else if (letter == '`' || (letter == single_dollar && rest.starts_with('('))) {
      refuse_command();
    } else if (letter == single_dollar) {
      refuse("has a single $. Write $$NAME for a variable of the environment, or put it in single quotes as text.");
    } else if (letter == '$') {
      read_variable(rest);
    } else if (letter == '~' && !in_word_) {
      read_home(rest);
    } else {
      // After a bracket a shell gives up, so that there is no result of torch's to differ from.
      bracketed_ |= is_one_of(letter, "(<");
      if ((is_one_of(letter, ";&|>") && !bracketed_) || (letter == '#' && !in_word_)) {
        refuse(fmt::format("has a {} that a shell would act on. Put it in quotes if it is meant as text.", letter));
      }
      add_unquoted(letter);
    }
  }

  void read_variable(std::string_view& rest) {
    if (rest.starts_with('(')) refuse_command();
    const bool is_special = std::isdigit(static_cast<unsigned char>(rest.front())) != 0;
    const std::string name = is_special ? "" : take_variable_name(rest, "_");
    if (name.empty()) {
      if (is_special || is_one_of(rest.front(), "{$@*#?!-")) {
        refuse("has an expansion that only a shell knows. Work it out in Python, or put it in single quotes.");
      }
      return add_quoted("$");
    }
    if (name != "PWD" && !context_.environment.contains(name)) note_empty(name, "is not set");
    const std::string value = name == "PWD" ? context_.directory.native() : variable(context_.environment, name);
    if (quote_ != 0) return add_quoted(value);
    for (const char letter : value) add_unquoted(letter);
  }

  void read_home(std::string_view rest) {
    if (!is_one_of(rest.front(), "/ \t") || !context_.environment.contains("HOME")) {
      refuse("has a ~ that is not the folder in HOME. Use os.path.expanduser, or put it in quotes.");
    }
    add_quoted(variable(context_.environment, "HOME"));
  }

  void add_quoted(std::string_view text) {
    const std::string plain = replace_all(text, {&single_dollar, 1}, "$");
    word_ += plain;
    pattern_ += literal_pattern(plain);
    in_word_ = true;
  }

  void add_unquoted(char letter) {
    if (is_one_of(letter, " \t\r\n")) return end_word();
    if (!is_one_of(letter, "*?[]")) return add_quoted({&letter, 1});
    word_ += letter;
    pattern_ += letter;
    in_word_ = has_wildcard_ = true;
  }

  void end_word() {
    const std::string folder = word_.starts_with('/') ? "" : (context_.directory / "").native();
    const Arguments matches = has_wildcard_ ? paths_matching(literal_pattern(folder) + pattern_) : Arguments();
    for (const std::string& match : matches) words_.push_back(match.substr(folder.size()));
    if (matches.empty() && in_word_) words_.push_back(word_);
    word_.clear();
    pattern_.clear();
    in_word_ = has_wildcard_ = bracketed_ = false;
  }

  const ShellContext& context_;
  std::string flag_;  // the one that is being read
  Arguments words_;
  std::string word_;
  std::string pattern_;  // the word, with what was quoted escaped
  char quote_ = 0;
  bool in_word_ = false;
  bool has_wildcard_ = false;
  bool bracketed_ = false;
};

}  // namespace

Arguments flag_words(std::span<const std::string> flags, const ShellContext& context) {
  Expander expander(context);
  for (const std::string& flag : flags) expander.add_flag(flag);
  return expander.finish();
}

}  // namespace fatwood
