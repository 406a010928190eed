#include "cli/explain.h"

#include <fmt/format.h>

#include <memory>

#include "base/error.h"
#include "engine/explain.h"

namespace fatwood::cli {
namespace {

struct ExplainArguments {
  std::string name;
  std::string declaration;
  bool trace = false;
};

void explain(const std::string& name, const std::string& declaration, bool trace) {
  const auto describe = trace ? trace_build : explain_build;
  const BuildOptions options = BuildOptions::from_environment(current_environment());
  if (!declaration.empty()) {
    fmt::print("{}", explain_declaration(name, declaration, options));
  } else if (!name.empty()) {
    fmt::print("{}", describe(name, options));
  } else if (const auto names = built_names(options); !names.empty()) {
    fmt::print("{}", describe(names.front(), options));
  } else {
    throw Error(ErrorKind::bad_value, fmt::format("nothing has been built in the store {}", options.store.native()));
  }
}

}  // namespace

void add_explain_command(CLI::App& app) {
  const auto given = std::make_shared<ExplainArguments>();
  CLI::App* command = app.add_subcommand("explain", "Say why files were rebuilt or a declaration was kept");
  command->add_option("NAME", given->name, "The extension; by default the one built last");
  CLI::Option* declared =
      command->add_option("DECLARATION", given->declaration, "A name in its library headers, such as c10::IValue");
  command->add_flag("--trace", given->trace, "Print the steps as a timeline for Perfetto")->excludes(declared);
  command->callback([given] { explain(given->name, given->declaration, given->trace); });
}

}  // namespace fatwood::cli
