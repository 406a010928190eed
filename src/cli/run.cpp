#include "cli/run.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "base/this_program.h"
#include "cli/python.h"

namespace fatwood::cli {
namespace {

void check_target(const Arguments& arguments) {
  const bool as_module = !arguments.empty() && arguments.front() == "-m";
  if (arguments.size() < (as_module ? 2 : 1) || (!as_module && arguments.front().starts_with('-'))) {
    throw Error(ErrorKind::bad_value, "say what to run: fatwood run SCRIPT [ARGS], or fatwood run -m MODULE [ARGS]");
  }
  if (as_module) return;
  const auto identity = identify(arguments.front().c_str());
  if (!identity || identity->type == FileType::directory) {
    throw Error(ErrorKind::missing_file,
                fmt::format("there is no script {}", fs::absolute(arguments.front()).native()));
  }
}

}  // namespace

void run_python(const Arguments& arguments) {
  check_target(arguments);
  replace_this_program(python_command("fatwood._cli.run", arguments));
}

}  // namespace fatwood::cli
