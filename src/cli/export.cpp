#include "cli/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/files.h"
#include "base/text.h"
#include "cli/build_arguments.h"
#include "engine/report/history.h"
#include "export/compile_commands.h"
#include "export/ninja_text.h"
#include "plan/module_name.h"

namespace fatwood::cli {
namespace {

struct ExportArguments {
  fs::path file;
  BuildArguments build;
};

Request request_of_last_build(const std::string& name) {
  const Store store(BuildOptions::from_environment(current_environment()).store);
  auto history = read_history(store, name);
  if (!history) {
    throw Error(ErrorKind::bad_value, fmt::format("'{}' is no source or module file, and nothing of that name has been "
                                                  "built with the store {}. `fatwood cache` "
                                                  "lists what has.",
                                                  name, store.root().native()));
  }
  // The last build may have been a later version in its process, but the library will have the name itself.
  rename_to_first_version(history->request);
  return std::move(history->request);
}

Request request_to_export(const BuildArguments& given, const fs::path& folder) {
  const fs::path first = given.job.sources.at(0);
  if (given.job.sources.size() == 1 && !has_source_suffix(first) && !is_module_file(first)) {
    given.allow_only({}, "the name of a build");
    return request_of_last_build(first);
  }
  if (const auto module = given.module()) return make_request(*module, caller_for(*module));
  FileBuild job = given.completed_job();
  if (job.output.empty()) job.output = folder / first.filename().replace_extension(".so");
  return make_request(job);
}

fs::path default_output(const Request& request) {
  fs::path name = fs::path(request.name).filename();
  if (request.product == Product::shared_library && !contains(name.native(), ".so")) name += ".so";
  return name;
}

void run_export(const ExportArguments& given) {
  const fs::path file = fs::absolute(given.file).lexically_normal();
  const fs::path folder = file.parent_path();
  if (file.extension() != ".ninja" && file.extension() != ".json") {
    throw Error(ErrorKind::bad_value,
                fmt::format("The file to write comes first, and its ending chooses the format. Name build.ninja or "
                            "compile_commands.json, not {}.",
                            given.file.native()));
  }
  const Request request = request_to_export(given.build, folder);
  make_folders(folder);
  // The commands start there.
  make_folders(request.working_directory);
  if (file.extension() == ".json") return write_file_atomically(file, compile_commands(request));

  const fs::path& named = given.build.job.output;
  const fs::path output = named.empty() ? folder / default_output(request) : fs::absolute(named).lexically_normal();
  const NinjaExport result = export_for_ninja(request, folder / (output.filename().native() + ".objects"), output);
  for (const GeneratedFile& source : result.sources) {
    make_folders(source.path.parent_path());
    if (try_read_file(source.path) != source.text) write_file_atomically(source.path, source.text);
  }
  write_file_atomically(file, result.text);
}

}  // namespace

void add_export_command(CLI::App& app) {
  const auto given = std::make_shared<ExportArguments>();
  CLI::App* command = app.add_subcommand("export", "Write a build as build.ninja or compile_commands.json");
  command->add_option("FILE", given->file, "What to write: it ends in .ninja or .json")->required();
  command->add_option("WHAT", given->build.job.sources, "A built extension's name, a module file, or sources")
      ->required();
  command->add_option("-o,--output", given->build.job.output, "What ninja is to make; by default beside FILE");
  given->build.add_options_to(*command);
  command->callback([given] { run_export(*given); });
}

}  // namespace fatwood::cli
