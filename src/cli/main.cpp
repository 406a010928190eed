#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>
#include <string>

#include "base/error.h"
#include "base/process.h"
#include "base/this_program.h"
#include "build/explain.h"
#include "cli/build.h"
#include "cli/cache.h"
#include "cli/doctor.h"
#include "cli/export.h"
#include "cli/launch.h"
#include "cli/run.h"
#include "cli/stage.h"

namespace fatwood::cli {
namespace {

constexpr int failure = 1;
constexpr int misuse = 2;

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

struct CacheArguments {
  std::string size;
  std::string file;
  std::vector<std::string> names;
};

void add_cache_commands(CLI::App& app, CacheArguments& given) {
  const auto options = [] { return BuildOptions::from_environment(current_environment()); };
  CLI::App* cache = app.add_subcommand("cache", "Show, check, prune, export or import the store");
  cache->require_subcommand(0, 1)->callback([=] {
    if (cache->get_subcommands().empty()) show_cache(options());
  });
  const auto add = [&](const char* name, const char* purpose, const std::function<void()>& action) {
    return cache->add_subcommand(name, purpose)->callback(action);
  };
  const char* which = "The extensions; by default all";
  add("show", "Print the store's place, size and extensions (the default)", [=] { show_cache(options()); });
  add("verify", "Read every file, and remove those that are damaged", [=] { verify_cache(options()); });
  add("prune", "Remove what was used longest ago", [=, &given] {
    prune_cache(options(), given.size);
  })->add_option("SIZE", given.size, "What may be left, such as 500M or 0; by default FATWOOD_CACHE_SIZE");
  CLI::App* exporting = add("export", "Write finished builds to a bundle",
                            [=, &given] { export_cache(options(), given.file, given.names); });
  exporting->add_option("FILE", given.file, "The bundle")->required();
  exporting->add_option("NAME", given.names, which);
  add("import", "Add a bundle's builds to the store", [=, &given] { import_cache(options(), given.file); })
      ->add_option("FILE", given.file, "The bundle")
      ->required();
  add("push", "Send finished builds to the remotes", [=, &given] {
    push_cache(options(), given.names);
  })->add_option("NAME", given.names, which);
}

int run(int count, char** words) {
  // All that follows `run` belongs to the script, even `--` and `--version`, so the parser must not see it.
  const Arguments arguments = program_arguments(count, words);
  const bool asks_for_help = arguments.size() == 2 && (arguments[1] == "-h" || arguments[1] == "--help");
  if (!arguments.empty() && arguments[0] == "run" && !asks_for_help)
    run_python({arguments.begin() + 1, arguments.end()});

  CLI::App app("Builds PyTorch extensions in seconds.", "fatwood");
  app.set_version_flag("--version", "fatwood " FATWOOD_VERSION);
  app.require_subcommand(0, 1);
  app.add_subcommand("run", "Run a Python program whose extensions build through fatwood")
      ->footer("  fatwood run SCRIPT [ARGS]\n  fatwood run -m MODULE [ARGS]");

  add_build_command(app);
  add_export_command(app);
  add_doctor_command(app);
  add_stage_command(app);

  std::string name;
  std::string declaration;
  CLI::App* explaining = app.add_subcommand("explain", "Say why files were rebuilt or a declaration was kept");
  explaining->add_option("NAME", name, "The extension; by default the one built last");
  CLI::Option* declared =
      explaining->add_option("DECLARATION", declaration, "A name in its library headers, such as c10::IValue");
  bool trace = false;
  explaining->add_flag("--trace", trace, "Print the steps as a timeline for Perfetto")->excludes(declared);
  explaining->callback([&] { explain(name, declaration, trace); });

  CacheArguments cache_arguments;
  add_cache_commands(app, cache_arguments);

  app.footer("Any other first word is a compiler, as in `fatwood g++ -c a.cpp`, and the compile is made faster.");
  if (!arguments.empty() && !arguments[0].starts_with('-') &&
      app.get_subcommands([&](const CLI::App* command) { return command->check_name(arguments[0]); }).empty()) {
    return launch_compiler(arguments);
  }

  try {
    app.parse(Arguments(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : misuse;
  }
  if (!app.get_subcommands().empty()) return 0;
  fmt::print(stderr, "{}", app.help());
  return misuse;
}

}  // namespace
}  // namespace fatwood::cli

int main(int count, char** words) {
  try {
    return fatwood::cli::run(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fatwood: %s\n", error.what());
    return fatwood::cli::failure;
  }
}
