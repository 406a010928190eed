#include "toolchain/plain.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "flags/parser.h"
#include "toolchain/msvc/msvc.h"

namespace fatwood {
namespace {

// In the paths of headers nvcc escapes a dollar sign itself, but not a backquote.
Arguments with_escaped_headers(const Arguments& words) {
  Arguments escaped;
  for (const Flag& flag : parse_flags(words, Dialect::nvcc)) {
    const bool names_headers = flag.is({"-I", "-isystem", "-include"});
    append(escaped, names_headers ? flag.with_value(replace_all(flag.value, "`", "\\`")) : flag.words);
  }
  return escaped;
}

}  // namespace

Arguments plain_command(const Request& request, const Source& source, const PlainFiles& files) {
  const bool meets_shell = source.language == Language::cuda && !on_windows;
  // nvcc names its temporary files after the source, and opens those both with the shell and without.
  if (meets_shell && files.source.filename().native().find_first_of("$`") != std::string::npos) {
    throw Error(ErrorKind::bad_value,
                fmt::format("nvcc cannot compile {}, as its name has a $ or a `. Rename it.", source.path.native()));
  }
  Arguments command = compiler_of(request, source);
  append(command, meets_shell ? with_escaped_headers(source.flags) : source.flags);
  if (source.language == Language::cxx && is_msvc(request.cxx)) {
    append(command, msvc_compile_arguments(request.cxx, files.source, files.object, files.dependencies));
    return command;
  }
  if (source.language == Language::hip) append(command, {"-x", "hip"});
  const auto spelled = [&](const fs::path& path) { return meets_shell ? path_for_nvcc(path) : path.native(); };
  append(command, {"-MD", "-MF", files.dependencies, "-c", spelled(files.source), "-o", spelled(files.object)});
  return command;
}

std::string path_for_nvcc(const std::string& path) {
  return on_windows ? path : replace_all(replace_all(path, "$", "\\$"), "`", "\\`");
}

}  // namespace fatwood
