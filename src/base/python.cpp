#include "base/python.h"

#include <fmt/format.h>

namespace fatwood {

Arguments python_command(const fs::path& python, std::string_view module, const Arguments& arguments) {
  // Binds no name, so a script finds __main__ empty. The current directory leaves sys.path, as it must not hide
  // fatwood.
  const std::string bootstrap = fmt::format(
      "(lambda path: path[0] or path.pop(0))(__import__('sys').path);__import__('{}', fromlist=['main']).main()",
      module);
  Arguments command = {python, "-c", bootstrap};
  append(command, arguments);
  return command;
}

}  // namespace fatwood
