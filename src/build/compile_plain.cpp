#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "build/compile.h"
#include "build/text_keys.h"
#include "preprocess/literals.h"
#include "toolchain/dependencies.h"
#include "toolchain/msvc.h"
#include "toolchain/plain.h"
#include "toolchain/search_folders.h"

namespace fatwood {
namespace {

constexpr std::string_view step_name = "compile whole";

// A private copy of a generated source, since another build may write other text to its path.
fs::path copy_generated_source(const Source& source, std::string_view text, const fs::path& scratch) {
  fs::path copy = scratch / source.path.filename();
  write_file(copy, fmt::format("#line 1 {}\n{}", preprocess::quote_file_name(source.path.native()),
                               without_byte_order_mark(text)));
  return copy;
}

// Makes the copy's quoted includes be looked for beside the source's own path.
Arguments beside_the_original(const Source& source, bool msvc, const fs::path& scratch) {
  const fs::path folder = source.path.parent_path();
  if (msvc) return {"-I" + folder.native()};
  if (source.language != Language::cuda) return {"-iquote" + folder.native()};
  // nvcc would mangle that path, but not a link's.
  std::error_code absent;
  fs::create_directory_symlink(folder, scratch / "beside", absent);
  return {"-Xcompiler", "-iquote" + (scratch / "beside").native()};
}

Arguments command_in(const fs::path& scratch, const Request& request, Source source, PlainFiles files) {
  const bool msvc = is_msvc(request.cxx);
  if (const std::string* text = generated_text(request, source)) {
    files.source = copy_generated_source(source, *text, scratch);
    append(source.flags, beside_the_original(source, msvc, scratch));
  }
  const Arguments command = plain_command(request, source, files);
  return msvc && source.language == Language::cxx ? within_windows_limit(command, scratch) : command;
}

// No list of dependencies has what the assembler reads.
bool has_assembler_read_others(const fs::path& file) {
  const std::string text = try_read_file(file).value_or("");
  return includes_in_assembly(text) || (lower_case(file.extension().native()) == ".s" && contains(text, ".include"));
}

// Both cl and nvcc, which runs it, first print the source's name.
std::string without_announcements(std::string_view output, const Source& source) {
  std::string rest;
  while (!output.empty()) {
    const std::string_view line = take_line(output);
    const std::string_view text = trim(line);
    if (text != source.path.filename().native() && !text.ends_with(".cudafe1.cpp")) rest += line;
  }
  return rest;
}

Demand demand_of(const Session& session, const Unit& unit) {
  const StepReport* last = session.last_build ? session.last_build->find_step(unit.source.path, step_name) : nullptr;
  if (last != nullptr) return {last->seconds, last->peak_memory};
  std::size_t bytes = 0;
  for (const Preprocessed& view : unit.views) bytes = std::max(bytes, view.text.size());
  // Without a view to go by, it may well have all of torch.
  if (unit.views.empty()) return {.memory = std::uint64_t{2} << 30};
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
  const Arguments command = command_in(scratch.path(), request, unit.source, {unit.source.path, object, rule});

  const std::int64_t began = session.settled_moment();
  const ProcessResult process =
      session.run(std::string(step_name), {command, request.working_directory, request.environment}, scratch.path(),
                  demand_of(session, unit), unit.report.steps, cancellation);
  std::string output = output_of(process, command[0]);
  if (is_msvc(request.cxx)) output = without_announcements(output, unit.source);
  const auto bytes = try_read_file(object);
  std::error_code absent;
  fs::remove(object, absent);
  if (!process.ok()) throw Error(ErrorKind::build_failed, output);
  if (!bytes) throw Error(ErrorKind::build_failed, fmt::format("{}{} made no object file.\n", output, command[0]));

  Compiled result{.entry = {.outputs = {session.store.put_blob(*bytes)}, .warnings = output}, .ran = true};
  const std::string listing = try_read_file(rule).value_or("");
  std::vector<fs::path> files = parse_source_dependencies(listing);
  if (files.empty()) files = parse_dependencies(listing, request.working_directory);
  result.trusted = !files.empty();
  for (fs::path& file : files) {
    file = replace_all(file.native(), (scratch.path() / "beside").native(), unit.source.path.parent_path().native());
  }
  // By the folder's own name, as cl changes the case of the rest.
  const std::string ours = scratch.path().filename();
  std::erase_if(files, [&](const fs::path& file) { return contains(file.native(), ours); });
  if (unit.views.empty()) {
    const std::string* generated = generated_text(request, unit.source);
    // nvcc may have listed it as the shell was given it.
    if (generated == nullptr && std::ranges::count(files, unit.source.path) == 0) files.push_back(unit.source.path);
    result.trusted &= std::ranges::none_of(files, has_assembler_read_others) &&
                      (generated == nullptr || !includes_in_assembly(*generated));
    const std::vector<fs::path> rivals = places_that_would_hide(files, request, unit.source);
    files.insert(files.end(), rivals.begin(), rivals.end());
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
