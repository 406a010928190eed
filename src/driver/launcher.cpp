#include "driver/launcher.h"

#include <fmt/format.h>

#include "base/text.h"
#include "frontend/launcher/dependency_rule.h"
#include "frontend/launcher/request.h"

namespace fatwood::launcher {
namespace {

void check_surroundings(const CompileCommand& compile, const Command& command, const BuildOptions& options) {
  if (options.disabled) throw NotForUs("FATWOOD_DISABLE is set");
  if (!options.slice) throw NotForUs("FATWOOD_SLICE is 0");
  for (const char* name : {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"}) {
    if (command.environment.contains(name)) throw NotForUs(fmt::format("{} is set", name));
  }
  // Outputs are replaced by rename, which must not befall a device or the source.
  for (const std::string& output : {compile.object, compile.rule ? compile.rule->file : compile.object}) {
    const fs::path path = command.working_directory / output;
    const auto identity = identify(path);
    if (output == "-" || !can_write(path.parent_path()) || fs::is_symlink(path) ||
        (identity &&
         (identity->type != FileType::regular || identity == identify(command.working_directory / compile.source)))) {
      throw NotForUs(fmt::format("its output {} is no file that can be replaced", output));
    }
  }
}

void write_rule(const CompileCommand& compile, const Command& command, const BuildResult& result) {
  std::vector<std::string> headers = result.files_read();
  const auto source = identify(command.working_directory / compile.source);
  std::erase_if(headers, [&](const std::string& file) {
    return fs::path(file).filename() == fs::path(compile.source).filename() && identify(file.c_str()) == source;
  });
  headers = as_compiler_spells(headers, compile, command.working_directory);
  auto rule = *compile.rule;
  // Those of the place where it was built may go, and that must not stop make.
  rule.phony_headers |= result.is_from_elsewhere;
  write_file_atomically(command.working_directory / rule.file, rule_text(rule, compile.source, headers));
}

Outcome make_object(const CompileCommand& compile, const Command& command, const BuildOptions& options) {
  check_surroundings(compile, command, options);
  const Request request =
      object_request(compile, command, Prober(Store(options.store), Cancellation(options.interrupted)));
  const auto as_spelled = [&](std::string_view output) { return replace_all(output, relative_mark(command), ""); };
  try {
    const BuildResult result = build(request, options);
    if (compile.rule) write_rule(compile, command, result);
    // Even if it is there already, since build tools go by its time.
    write_file_atomically(command.working_directory / compile.object, MappedFile(result.artifact).text());
    return {true, as_spelled(result.warnings)};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::build_failed) throw;
    return {false, as_spelled(error.what())};
  }
}

}  // namespace

std::optional<Outcome> launch(const Command& command, const BuildOptions& options) {
  CompileCommand compile;
  std::string reason;
  try {
    compile = parse_compile_command(command);
    return make_object(compile, command, options);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted || contains(error.what(), "FATWOOD_NO_COMPILE")) throw;
    reason = error.what();
  } catch (const std::runtime_error& refusal) {
    reason = refusal.what();
  }
  if (options.no_compile && !compile.source.empty()) {
    throw Error(ErrorKind::missing_tool,
                fmt::format("FATWOOD_NO_COMPILE is 1, and only the compiler can make {}: {}", compile.object, reason));
  }
  report(compile.object.empty() ? command.arguments[0] : compile.object, options,
         {.units = {{.source = compile.source, .mode = Mode::plain, .reason = reason}}});
  return std::nullopt;
}

}  // namespace fatwood::launcher
