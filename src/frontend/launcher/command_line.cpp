#include "frontend/launcher/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/shell.h"
#include "flags/parser.h"
#include "flags/suffixes.h"
#include "frontend/launcher/dependency_rule.h"

namespace fatwood::launcher {
namespace {

// A pipe can be read only once, and the tools do not get this process's streams.
void refuse_stream(const std::string& file, const fs::path& directory) {
  const auto identity = identify(directory / file);
  if ((identity && identity->type != FileType::regular && identity->type != FileType::directory &&
       file != "/dev/null") ||
      file == "/dev/stdin" || file.starts_with("/dev/fd/") || file.starts_with("/proc/")) {
    throw NotForUs(fmt::format("it reads {}, which is no ordinary file", file));
  }
}

// CMake puts nvcc's include folders in such a file.
Arguments with_response_files(const Command& command, Dialect dialect) {
  Arguments all;
  for (const Flag& flag : parse_flags(std::span(command.arguments).subspan(1), dialect)) {
    if (dialect == Dialect::nvcc ? !flag.is({"-optf"}) : !flag.name.starts_with('@')) {
      append(all, flag.words);
      continue;
    }
    const std::string file = dialect == Dialect::nvcc ? flag.value : flag.name.substr(1);
    refuse_stream(file, command.working_directory);
    // Each compiler has rules of its own for these characters.
    const auto text = try_read_file(command.working_directory / file);
    if (!text || text->find_first_of("\\'") != std::string::npos || std::ranges::count(*text, '"') % 2 != 0) {
      throw NotForUs(fmt::format("the response file {} is missing or has escapes", file));
    }
    std::ranges::move(split_shell_words(*text), std::back_inserter(all));
  }
  return all;
}

// hipcc takes every source for HIP, and Clang those that say so.
Language language_of(const Command& command) {
  const std::string name = fs::path(command.arguments.at(0)).filename();
  if (name == "nvcc") return Language::cuda;
  const std::vector<Flag> flags = parse_flags(std::span(command.arguments).subspan(1));
  const auto names = [&](const std::string& language) {
    return std::ranges::any_of(flags, [&](const Flag& flag) { return flag.is({"-x"}) && flag.value == language; });
  };
  const auto is_hip_file = [](const Flag& flag) {
    return !flag.name.starts_with('-') && kind_of_file(flag.name) == FileKind::hip;
  };
  // What else hipcc makes of a C++ file depends on its release.
  const auto names_gpu = [](const Flag& flag) { return flag.words[0].starts_with("--offload-arch"); };
  if (name.starts_with("hipcc") && (names("c++") || std::ranges::none_of(flags, names_gpu))) {
    throw NotForUs("it runs hipcc, and may not be for a GPU");
  }
  return name.starts_with("hipcc") || names("hip") || std::ranges::any_of(flags, is_hip_file) ? Language::hip
                                                                                              : Language::cxx;
}

bool is_source(const Flag& flag, Language language) {
  const FileKind kind = flag.name.starts_with('-') ? FileKind::other : kind_of_file(flag.name);
  if (language == Language::hip) return kind == FileKind::hip || kind == FileKind::cuda || kind == FileKind::cxx;
  return kind == (language == Language::cuda ? FileKind::cuda : FileKind::cxx);
}

// Options that make the compiler do something else than compile, or tell what it does.
bool changes_the_task(const Flag& flag) {
  return flag.name.starts_with("-M") || flag.name.starts_with('@') ||
         flag.is({"-", "-E", "-S", "-odir", "-v", "--verbose", "-V", "--version", "-h", "--help", "-dryrun"});
}

class Parser {
 public:
  explicit Parser(const Command& command)
      : parsed_{.compiler = command.arguments.at(0), .language = language_of(command)} {
    const Dialect dialect = dialect_of(parsed_.language);
    for (const Flag& flag : parse_flags(with_response_files(command, dialect), dialect)) {
      if (flag.lacks_value) throw NotForUs("its last option lacks a value");
      if (flag.is({"-include", "-imacros"})) refuse_stream(flag.value, command.working_directory);
      if (!take_rule_option(flag)) take_other(flag);
    }
  }

  CompileCommand finish() {
    if (!compiles_ || parsed_.source.empty()) throw NotForUs("it does not compile a C++, CUDA or HIP source with -c");
    if (parsed_.object.empty()) parsed_.object = fs::path(parsed_.source).filename().replace_extension(".o");
    if (writes_rule_) {
      if (rule_.file.empty()) rule_.file = fs::path(parsed_.object).replace_extension(".d");
      if (rule_.targets.empty()) rule_.targets = {quote_for_make(parsed_.object)};
      // They are listed all the same, and make must not stop when one goes.
      rule_.phony_headers |= is_without_system_headers_;
      parsed_.rule = rule_;
    } else if (!rule_.file.empty() || !rule_.targets.empty() || rule_.phony_headers) {
      throw NotForUs("it describes a list of dependencies without asking for one");
    }
    return parsed_;
  }

 private:
  bool take_rule_option(const Flag& flag) {
    if (flag.is({"-MD", "-MMD"})) {
      writes_rule_ = true;
      is_without_system_headers_ = flag.is({"-MMD"});
    } else if (flag.is({"-MP"})) {
      rule_.phony_headers = true;
    } else if (flag.is({"-MF"})) {
      rule_.file = flag.value;
    } else if (flag.is({"-MT", "-MQ"})) {
      rule_.targets.push_back(flag.is({"-MQ"}) ? quote_for_make(flag.value) : flag.value);
    } else {
      return false;
    }
    return true;
  }

  void take_other(const Flag& flag) {
    if (flag.is({"-c"})) {
      compiles_ = true;
    } else if (flag.is({"-o"})) {
      set_once(parsed_.object, flag.value, "outputs");
    } else if (flag.is({"-x"})) {
      if (flag.value != (parsed_.language == Language::cuda ? "cu" : parsed_.language == Language::hip ? "hip" : "c++"))
        throw NotForUs("it names the language " + flag.value);
    } else if (is_source(flag, parsed_.language)) {
      set_once(parsed_.source, flag.name, "sources");
    } else if (changes_the_task(flag)) {
      throw NotForUs("it has " + flag.words[0]);
    } else {
      append(parsed_.flags, flag.words);
    }
  }

  static void set_once(std::string& field, const std::string& value, std::string_view what) {
    if (!field.empty() || value.empty()) throw NotForUs(fmt::format("it has several {}, or an empty one", what));
    field = value;
  }

  CompileCommand parsed_;
  DependencyRule rule_;
  bool compiles_ = false;
  bool writes_rule_ = false;
  bool is_without_system_headers_ = false;
};

}  // namespace

CompileCommand parse_compile_command(const Command& command) { return Parser(command).finish(); }

}  // namespace fatwood::launcher
