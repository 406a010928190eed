#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "build/compile.h"
#include "build/keys.h"
#include "build/text_keys.h"
#include "toolchain/dependencies.h"

namespace fatwood {
namespace {

constexpr std::string_view step_name = "compile whole";

// Adds a private copy of a generated source to the command, since another build may write other text to its path.
void add_generated_source(Arguments& command, const Source& source, std::string_view text, const fs::path& scratch) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const std::string name = replace_all(replace_all(source.path.native(), "\\", "\\\\"), "\"", "\\\"");
  const fs::path copy = scratch / source.path.filename();
  write_file(copy, fmt::format("#line 1 \"{}\"\n{}", name, text));
  // Quoted includes are looked for beside the source's own path. nvcc would mangle that path, but not a link's.
  const fs::path beside = scratch / "beside";
  std::error_code absent;
  fs::create_directory_symlink(source.path.parent_path(), beside, absent);
  if (source.language == Language::cuda) command.emplace_back("-Xcompiler");
  command.push_back("-iquote" + (source.language == Language::cuda ? beside : source.path.parent_path()).native());
  command.push_back(copy);
}

Demand demand_of(const Session& session, const Unit& unit) {
  const StepReport* last = session.last_build ? session.last_build->find_step(unit.source.path, step_name) : nullptr;
  if (last != nullptr) return {last->seconds, last->peak_memory};
  std::size_t bytes = 0;
  for (const Preprocessed& view : unit.views) bytes = std::max(bytes, view.text.size());
  return {2e-6 * static_cast<double>(bytes * unit.views.size()), (std::uint64_t{128} << 20) + 150 * bytes};
}

}  // namespace

Compiled compile_plain(Session& session, const Unit& unit, const Cancellation& cancellation) {
  const Request& request = session.request;
  const TemporaryFolder scratch = session.scratch();
  const fs::path rule = scratch.path() / "unit.d";
  const fs::path object =
      unit.plan.writes_beside_object
          ? request.working_directory / fmt::format("{}-{}.o", unit.source.path.stem().native(), unique_name())
          : scratch.path() / "unit.o";
  Arguments command = unit.plan.plain;
  command.insert(command.end(), {"-MD", "-MF", rule, "-c"});
  if (const std::string* text = generated_text(request, unit.source)) {
    add_generated_source(command, unit.source, *text, scratch.path());
  } else {
    command.push_back(unit.source.path);
  }
  command.insert(command.end(), {"-o", object});

  const std::int64_t began = session.settled_moment();
  const ProcessResult process =
      session.run(std::string(step_name), {command, request.working_directory, request.environment}, scratch.path(),
                  demand_of(session, unit), unit.report.steps, cancellation);
  const std::string output = output_of(process, command[0]);
  const auto bytes = try_read_file(object);
  std::error_code absent;
  fs::remove(object, absent);
  if (!process.ok()) throw Error(ErrorKind::build_failed, output);
  if (!bytes) throw Error(ErrorKind::build_failed, fmt::format("{}{} made no object file.\n", output, command[0]));

  Compiled result{.entry = {.outputs = {session.store.put_blob(*bytes)}, .warnings = output}, .ran = true};
  std::vector<fs::path> files = parse_dependencies(try_read_file(rule).value_or(""), request.working_directory);
  result.trusted = !files.empty();
  for (fs::path& file : files) {
    file = replace_all(file.native(), (scratch.path() / "beside").native(), unit.source.path.parent_path().native());
  }
  std::erase_if(files, [&](const fs::path& file) { return file.native().starts_with(scratch.path().native()); });
  if (unit.views.empty()) {
    result.trusted &= record_inputs(result.entry, session.store, files, began);
    return result;
  }
  // The views say what was on disk before the compiler read it again. An edit since then may have been undone.
  for (const fs::path& file : files) {
    const auto identity = identify(file);
    result.trusted &= !identity || is_settled(*identity, began);
  }
  Entry seen;
  for (const Preprocessed& view : unit.views) {
    seen.inputs.insert(seen.inputs.end(), view.inputs.begin(), view.inputs.end());
    result.trusted &= !includes_in_assembly(view.text);
  }
  result.trusted &= !Freshness(session.store).first_change(seen);
  return result;
}

}  // namespace fatwood
