#include "launcher/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <span>
#include <utility>

#include "base/shell.h"
#include "launcher/dependency_rule.h"

namespace fatwood::launcher {
namespace {

using Spellings = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Spellings spellings) { return std::ranges::count(spellings, word) > 0; }

// The words of a command, taken from the front.
class Words {
 public:
  Words(std::span<const std::string> words, bool for_nvcc) : rest_(words), for_nvcc_(for_nvcc) {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }

  std::string take() {
    if (rest_.empty()) throw NotForUs("its last option lacks a value");
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

  bool take_switch(Spellings spellings) {
    if (!is_one_of(rest_.front(), spellings)) return false;
    take();
    return true;
  }

  // The value is the next word, or is joined to the option: directly for GCC and Clang, and with `=` for nvcc.
  std::optional<std::string> take_option(Spellings spellings) {
    if (take_switch(spellings)) return take();
    for (const std::string_view spelling : spellings) {
      const std::string start = std::string(spelling) + (for_nvcc_ ? "=" : "");
      if (rest_.front().starts_with(start)) return take().substr(start.size());
    }
    return std::nullopt;
  }

 private:
  std::span<const std::string> rest_;
  bool for_nvcc_;
};

// CMake puts nvcc's include folders in such a file.
Arguments with_response_files(const Command& command, bool for_nvcc) {
  Arguments all;
  for (Words words(std::span(command.arguments).subspan(1), for_nvcc); !words.empty();) {
    const auto file = for_nvcc ? words.take_option({"--options-file", "-optf"}) : words.take_option({"@"});
    if (!file) {
      all.push_back(words.take());
      continue;
    }
    // Each compiler has rules of its own for these characters.
    const auto text = try_read_file(command.working_directory / *file);
    if (!text || text->find_first_of("\\'") != std::string::npos || std::ranges::count(*text, '"') % 2 != 0) {
      throw NotForUs(fmt::format("the response file {} is missing or has escapes", *file));
    }
    std::ranges::move(split_shell_words(*text), std::back_inserter(all));
  }
  return all;
}

bool is_source(const std::string& word, Language language) {
  const std::string suffix = fs::path(word).extension();
  if (word.starts_with('-')) return false;
  return language == Language::cuda ? suffix == ".cu" : is_one_of(suffix, {".cpp", ".cc", ".cxx", ".c++", ".C"});
}

// Options whose value could be taken for a source, or for another option.
bool hands_on_next_word(const std::string& word) {
  return (word.starts_with("-X") && word.find('=') == std::string::npos) ||
         is_one_of(word, {"-include", "-imacros", "-isystem", "-iquote", "-idirafter", "-I", "-D", "-U", "-mllvm",
                          "--pre-include", "--compiler-options", "--ptxas-options", "--linker-options"});
}

// Options that make the compiler do something else than compile, or tell what it does.
bool changes_the_task(const std::string& word) {
  return word.starts_with("-M") || word.starts_with("--generate-dep") || word.starts_with("--generate-nonsystem") ||
         word.starts_with("-odir") || word.starts_with("--output-directory") || word.starts_with('@') ||
         is_one_of(word,
                   {"-", "-E", "-S", "-v", "--verbose", "-V", "--version", "-h", "--help", "-dryrun", "--dryrun"});
}

class Parser {
 public:
  explicit Parser(const Command& command) : cuda_(fs::path(command.arguments.at(0)).filename() == "nvcc") {
    parsed_ = {.compiler = command.arguments[0], .language = cuda_ ? Language::cuda : Language::cxx};
    // It would pass for Clang, but takes a .cpp file for HIP.
    if (fs::path(parsed_.compiler).filename().native().starts_with("hipcc")) throw NotForUs("it runs hipcc");
    const Arguments all = with_response_files(command, cuda_);
    for (Words words(all, cuda_); !words.empty();) {
      if (!take_rule_option(words)) take_other(words);
    }
  }

  CompileCommand finish() {
    if (!compiles_ || parsed_.source.empty()) throw NotForUs("it does not compile a C++ or CUDA source with -c");
    if (parsed_.object.empty()) parsed_.object = fs::path(parsed_.source).filename().replace_extension(".o");
    if (writes_rule_) {
      if (rule_.file.empty()) rule_.file = fs::path(parsed_.object).replace_extension(".d");
      if (rule_.targets.empty()) rule_.targets = {quote_for_make(parsed_.object)};
      parsed_.rule = rule_;
    } else if (!rule_.file.empty() || !rule_.targets.empty() || rule_.phony_headers) {
      throw NotForUs("it describes a list of dependencies without asking for one");
    }
    return parsed_;
  }

 private:
  bool take_rule_option(Words& words) {
    if (words.take_switch({"-MD", "-MMD", "--generate-dependencies-with-compile",
                           "--generate-nonsystem-dependencies-with-compile"})) {
      writes_rule_ = true;
    } else if (words.take_switch({"-MP", "--generate-dependency-targets"})) {
      rule_.phony_headers = true;
    } else if (const auto file = words.take_option({"-MF", "--dependency-output"})) {
      rule_.file = *file;
    } else if (const auto target = words.take_option({"-MT", "--dependency-target-name"})) {
      rule_.targets.push_back(*target);
    } else if (const auto raw_target = words.take_option({"-MQ"})) {
      rule_.targets.push_back(quote_for_make(*raw_target));
    } else {
      return false;
    }
    return true;
  }

  void take_other(Words& words) {
    if (words.take_switch({"-c", "--compile"})) {
      compiles_ = true;
    } else if (const auto object = words.take_option({"-o", "--output-file"})) {
      set_once(parsed_.object, *object, "outputs");
    } else if (const auto language = words.take_option({"-x"})) {
      if (*language != (cuda_ ? "cu" : "c++")) throw NotForUs("it names the language " + *language);
    } else if (const std::string word = words.take(); is_source(word, parsed_.language)) {
      set_once(parsed_.source, word, "sources");
    } else if (changes_the_task(word)) {
      throw NotForUs("it has " + word);
    } else {
      parsed_.flags.push_back(word);
      if (hands_on_next_word(word)) parsed_.flags.push_back(words.take());
    }
  }

  static void set_once(std::string& field, const std::string& value, std::string_view what) {
    if (!field.empty() || value.empty()) throw NotForUs(fmt::format("it has several {}, or an empty one", what));
    field = value;
  }

  bool cuda_;
  CompileCommand parsed_;
  DependencyRule rule_;
  bool compiles_ = false;
  bool writes_rule_ = false;
};

}  // namespace

CompileCommand parse_compile_command(const Command& command) { return Parser(command).finish(); }

}  // namespace fatwood::launcher
