#include "engine/unit/compile_plain.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cpp_text.h"
#include "base/text.h"
#include "deps/make_rule.h"
#include "deps/record.h"
#include "engine/steps/side_outputs.h"
#include "engine/steps/text_keys.h"
#include "flags/nvcc.h"
#include "flags/summary.h"
#include "toolchain/msvc/msvc.h"
#include "toolchain/msvc/search_folders.h"
#include "toolchain/plain.h"

namespace fatwood {
namespace {

constexpr std::string_view step_name = "compile whole";

// A private copy of a generated source, since another build may write other text to its path.
fs::path copy_generated_source(const Source& source, std::string_view text, const fs::path& scratch) {
  fs::path copy = scratch / source.path.filename();
  write_file(copy, fmt::format("#line 1 {}\n{}", quote_file_name(source.path.native()), without_byte_order_mark(text)));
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

Arguments command_in(const fs::path& scratch, const Request& request, Source source, PlainFiles files, bool from_copy) {
  const bool msvc = is_msvc(request.cxx);
  if (const std::string* text = generated_text(request, source); text != nullptr && from_copy) {
    files.source = copy_generated_source(source, *text, scratch);
    append(source.flags, beside_the_original(source, msvc, scratch));
  }
  const Arguments command = plain_command(request, source, files);
  return msvc && source.language == Language::cxx ? within_windows_limit(command, scratch) : command;
}

// MSVC cannot be observed, so this goes by its own list, and adds where another header would be found first.
void add_listed_headers(Trace& trace, const fs::path& listing_file, const Request& request, const Source& source) {
  const std::string listing = try_read_file(listing_file).value_or("");
  std::vector<fs::path> files = parse_source_dependencies(listing);
  if (files.empty()) files = parse_dependencies(listing, request.working_directory);
  if (files.empty()) trace.why_uncacheable = "the compiler does not list the files that it read";
  for (fs::path& file : files) {
    const fs::path beside = listing_file.parent_path() / "beside";
    file = replace_all(file.native(), beside.native(), source.path.parent_path().native());
  }
  // By the folder's own name, as cl changes the case of the rest.
  const std::string ours = listing_file.parent_path().filename();
  std::erase_if(files, [&](const fs::path& file) { return contains(file.native(), ours); });
  const std::string* generated = generated_text(request, source);
  if (generated == nullptr) files.push_back(source.path);
  const auto has_assembler_read = [](const fs::path& file) {
    return includes_in_assembly(try_read_file(file).value_or(""));
  };
  if (std::ranges::any_of(files, has_assembler_read) || (generated != nullptr && includes_in_assembly(*generated))) {
    trace.why_uncacheable = "its assembly code includes a file";
  }
  trace.add_listed(files);
  trace.add_listed(places_that_would_hide(files, request, source));
  trace.add_listed(
      files_named_by(with_leading_flags(compiler_of(request, source), source.flags), request.working_directory));
}

Inputs inputs_of(Trace& trace, const Session& session, const Source& source, const fs::path& listing_file) {
  const fs::path scratch = listing_file.parent_path();
  const auto is_source = [&](const auto& entry) {
    return entry.second.read && split_path(entry.first).name == source.path.filename().native();
  };
  if (!can_observe || is_msvc(session.request.cxx)) {
    add_listed_headers(trace, listing_file, session.request, source);
  } else if (trace.why_uncacheable.empty() && std::ranges::none_of(trace.paths, is_source)) {
    trace.why_uncacheable = "the compiler was not seen to read it";
  }
  trace.respell(scratch / "beside", source.path.parent_path());
  trace.forget(scratch);
  return record(trace, Reading::project, session.here);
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

Cost cost_of(const Session& session, const Unit& unit) {
  const StepReport* last = session.last_build ? session.last_build->find_step(unit.source.path, step_name) : nullptr;
  if (last != nullptr) return {last->seconds, last->peak_memory};
  std::size_t bytes = 0;
  for (const Preprocessed& view : unit.views) bytes = std::max(bytes, view.text().size());
  // Without a view to go by, it may well have all of torch.
  if (unit.views.empty()) return {.memory = std::uint64_t{2} << 30};
  return {2e-6 * static_cast<double>(bytes * unit.views.size()), (std::uint64_t{128} << 20) + 150 * bytes};
}

bool can_make_files_in(const fs::path& folder) {
  std::error_code refused;
  fs::create_directories(folder, refused);
  return can_write(folder);
}

// As torch spells it. GCC makes a profile's name from that, and the working directory.
fs::path spelled_from(const fs::path& directory, const fs::path& file) {
  return file.parent_path() == directory && !file.filename().native().starts_with('-') ? file.filename() : file;
}

Compiled compile_whole(Session& session, const Unit& unit, bool from_copy, const Cancellation& cancellation) {
  const Request& request = session.request;
  const TemporaryFolder scratch = session.scratch();
  const fs::path rule = scratch.path() / "unit.d";
  const fs::path usual = usual_object(request, unit.source);
  std::optional<ObjectStandIn> stand_in;
  if (unit.plan.writes_beside_object && can_make_files_in(usual.parent_path())) stand_in.emplace(usual);
  const fs::path object = stand_in ? stand_in->path() : scratch.path() / "unit.o";
  const PlainFiles files{unit.source.path, spelled_from(request.working_directory, object), rule};
  const Arguments command = command_in(scratch.path(), request, unit.source, files, from_copy);

  auto [process, trace] =
      session.observe(std::string(step_name), {command, request.working_directory, request.environment}, scratch.path(),
                      cost_of(session, unit), unit.report.steps, cancellation);
  std::string output = output_of(process, command[0]);
  if (is_msvc(request.cxx)) output = without_announcements(output, unit.source);
  const auto bytes = try_read_file(object);
  stand_in.reset();
  if (!process.ok()) throw failure_of_tool(process, Failure::compile, output);
  if (!bytes || bytes->empty())
    throw Error(ErrorKind::build_failed, fmt::format("{}{} made no object file.\n", output, command[0]));

  ActionResult result{.outputs = {session.store.put_blob(*bytes)},
                      .printed = output,
                      .inputs = inputs_of(trace, session, unit.source, rule),
                      .plain = true};
  const Arguments flags = unit.source.language == Language::cuda ? with_nvcc_variables(request, unit.source) : command;
  result.side_outputs = store_side_outputs(trace.written, {usual.stem(), unit.source.path.stem()}, flags,
                                           request.working_directory, session.store);
  return {.result = std::move(result), .ran = true};
}

}  // namespace

Compiled compile_plain(Session& session, const Unit& unit, const Cancellation& cancellation) {
  // Clang names a profile's static functions after the path of the source, so a copy's would never be found again.
  const std::string* text = generated_text(session.request, unit.source);
  if (text != nullptr && unit.plan.writes_beside_object) {
    const auto before = identify(unit.source.path);
    const auto is_untouched = [&] {
      return identify(unit.source.path) == before && try_read_file(unit.source.path) == *text;
    };
    try {
      auto result = is_untouched() ? std::optional(compile_whole(session, unit, false, cancellation)) : std::nullopt;
      if (result && is_untouched()) return std::move(*result);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::build_failed || is_untouched()) throw;
    }
  }
  return compile_whole(session, unit, true, cancellation);
}

}  // namespace fatwood
