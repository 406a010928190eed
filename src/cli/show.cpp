#include "cli/show.h"

#include <fmt/format.h>

#include <memory>

#include "engine/show.h"

namespace fatwood::cli {
namespace {

struct ShowArguments {
  std::string name;
  ShowOptions show;
};

}  // namespace

void add_show_command(CLI::App& app) {
  const auto given = std::make_shared<ShowArguments>();
  CLI::App* command = app.add_subcommand("show", "List the kernels of the last build, or print their code");
  command->add_option("NAME", given->name, "The extension")->required();
  command->add_option("KERNEL", given->show.kernel, "A part of the name of the kernels whose code to print");
  command->add_flag("--ptx", given->show.ptx, "Print PTX, and no SASS unless that is asked for too");
  command->add_flag("--sass", given->show.sass, "Print SASS, and no PTX unless that is asked for too");
  command->callback([given] {
    ShowOptions& show = given->show;
    if (!show.kernel.empty() && !show.ptx && !show.sass) show.ptx = show.sass = true;
    fmt::print("{}", show_kernels(given->name, show, BuildOptions::from_environment(current_environment())));
  });
}

}  // namespace fatwood::cli
