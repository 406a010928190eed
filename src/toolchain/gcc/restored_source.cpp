#include "toolchain/gcc/restored_source.h"

#include <algorithm>

#include "base/text.h"
#include "flags/parser.h"

namespace fatwood {
namespace {

// The folder as the last of the user's own maps renames it. Compilers apply only one map to a path.
std::string mapped(const std::string& folder, const Arguments& flags, std::string_view option) {
  std::string result = folder;
  for (const std::string& flag : flags) {
    if (!flag.starts_with(option) && !flag.starts_with("-ffile-prefix-map=")) continue;
    const std::string map = flag.substr(flag.find('=') + 1);
    const std::size_t equals = map.find('=');
    if (equals != std::string::npos && folder.starts_with(map.substr(0, equals))) {
      result = map.substr(equals + 1) + folder.substr(equals);
    }
  }
  return result;
}

}  // namespace

void read_restored_source(Step& step, View& view, const fs::path& source, const std::string& language) {
  const std::string folder = view.file + ".restored/";
  view.restored_file = folder + source.filename().native();
  for (const Flag& flag : parse_flags(view.flags)) {
    if (flag.effect != Effect::links && !flag.is({"-include", "-imacros", "-x"}))
      append(view.restored_flags, flag.words);
    step.judges_layout |= flag.is({"-W"}) && !flag.value.starts_with("no-");
  }
  // For __has_include, __BASE_FILE__ and the name of the unit in debugging information. GCC ends a map at its last `=`.
  const std::string beside = source.parent_path() / "";
  append(view.restored_flags, {"-iquote", beside});
  for (const std::string option : {"-fmacro-prefix-map=", "-fdebug-prefix-map="}) {
    const std::string target = mapped(beside, view.flags, option);
    if (!contains(target, "=")) view.restored_flags.push_back(option + in_scratch(folder) + '=' + target);
  }
  append(view.restored_flags, {"-x", language});

  append(step.arguments, view.restored_flags);
  step.arguments.push_back(in_scratch(view.restored_file));
  append(step.inputs, {view.users_files(), view.file});
  step.restored_input = view.restored_file;
}

}  // namespace fatwood
