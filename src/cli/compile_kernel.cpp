#include "cli/compile_kernel.h"

#include <fmt/format.h>

#include <iostream>
#include <memory>
#include <sstream>

#include "engine/kernels/recipe.h"

namespace fatwood::cli {

void add_compile_kernel_command(CLI::App& app) {
  const auto kernel = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("compile-kernel")->group("");
  command->add_option("SYMBOL", *kernel);
  command->callback([kernel] {
    std::ios::sync_with_stdio(false);
    std::ostringstream recipe;
    recipe << std::cin.rdbuf();
    fmt::print("{}", follow_recipe(recipe.view(), *kernel, BuildOptions::from_environment(current_environment())));
  });
}

}  // namespace fatwood::cli
