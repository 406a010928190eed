#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "build/compile.h"
#include "build/stages.h"
#include "deps/input_list.h"
#include "flags/summary.h"
#include "toolchain/host.h"

namespace fatwood {
namespace {

// If the build that we waited for has failed on the same inputs, its error is ours too. An older failure may have had
// a cause that is gone.
void share_failure(const Session& session, const Digest& key) {
  for (const Entry& failure : read_entries(session.store, failure_entries, key)) {
    if (failure.made_ns > session.journal.began_ns() && failure.made_ns <= now_ns() &&
        !Freshness(session.here).first_change(failure.inputs)) {
      throw Error(ErrorKind::build_failed, failure.warnings);
    }
  }
}

// The flags of the steps have lost what only a preprocessor needs, so no flag may have a tool read any other file.
std::string find_unseen_file(const Session& session, const Unit& unit) {
  const Request& request = session.request;
  std::vector<fs::path> named = files_named_by(with_leading_flags(compiler_of(request, unit.source), unit.source.flags),
                                               request.working_directory);
  std::erase_if(named, can_execute);  // such as the compiler that -ccbin names
  for (const Preprocessed& view : unit.views) {
    if (named.empty()) break;
    for (const std::string& header : files_read(view.inputs.lists, session.store)) {
      std::erase_if(named, [&](const fs::path& file) {
        return file.filename() == fs::path(header).filename() && identify(file) == identify(header.c_str());
      });
    }
  }
  return named.empty() ? "" : fmt::format("a flag names the file {}", named[0].native());
}

// The compiler would take it for the header, whatever that says by now. nvcc has the preprocessor run by itself, and
// torch makes one beside its own header from the same text.
std::string find_precompiled_header(const Session& session, const Unit& unit) {
  if (unit.source.language == Language::cuda || unit.views.empty()) return "";
  const Preprocessed& view = unit.views[0];
  const auto has_it = [&](const fs::path& root) { return is_within(view.precompiled_header, root.native()); };
  return view.ok() && std::ranges::any_of(session.request.library_roots, has_it) ? "" : view.precompiled_header;
}

// Why the unit cannot take the fast path; empty if it can. Throws if the preprocessor has found the user's mistake.
std::string find_obstacle(const Session& session, Unit& unit) {
  std::string obstacle = session.options.slice ? unit.plan.obstacle : "FATWOOD_SLICE is 0";
  if (const std::string header = find_precompiled_header(session, unit); obstacle.empty() && !header.empty()) {
    obstacle = "there is the precompiled header " + header;
  }
  const auto failed = std::ranges::find_if_not(unit.views, &Preprocessed::ok);
  if (failed == unit.views.end()) return obstacle.empty() ? find_unseen_file(session, unit) : obstacle;
  if (obstacle.empty() && failed->status == 1 && contains(failed->diagnostics, "error: ")) {
    throw Error(ErrorKind::build_failed, failed->diagnostics);
  }
  unit.report.sliced_output = failed->diagnostics;
  unit.views.clear();
  return obstacle.empty() ? "the preprocessor failed" : obstacle;
}

Compiled compile(Session& session, Unit& unit, const Cancellation& cancellation) {
  std::string obstacle = find_obstacle(session, unit);
  if (obstacle.empty()) {
    try {
      unit.report.mode = Mode::sliced;
      return compile_sliced(session, unit, cancellation);
    } catch (const Fallback& fallback) {
      obstacle = fallback.what();
    }
  }
  return fall_back(session, unit, obstacle, cancellation);
}

// What the unit depends on, as far as that is known before it is compiled.
Inputs known_inputs(const Session& session, const Unit& unit) {
  Inputs known = unit.plan_inputs;
  if (!unit.plan.repeatable) known.distrust("it depends on which GPUs there are");
  for (const fs::path& tool : unit.plan.tools) {
    const auto is_it = [&](const Stamp& stamp) { return stamp.subject == tool.native(); };
    if (std::ranges::none_of(known.stamps, is_it)) known.add(Stamp::of_file(tool, session.store));
  }
  for (const Preprocessed& view : unit.views) {
    if (view.ok()) known.add(view.inputs);
  }
  return known;
}

}  // namespace

Entry make_unit(Session& session, std::size_t position, Search& search, UnitReport& report,
                const Cancellation& cancellation) {
  const FileLock lock = session.lock(search.key(), "compiling " + report.source.native(), cancellation);
  if (auto entry = search.next_intact(session.here)) {
    report = {.source = report.source, .mode = Mode::cached};
    return *entry;
  }
  share_failure(session, search.key());

  session.journal.log(fmt::format("Compiling {}, as {}", report.source.native(), report.cause));
  Unit unit = prepare_unit(session, position, report, cancellation);
  const Inputs known = known_inputs(session, unit);
  const bool knows_headers = !unit.views.empty() && std::ranges::all_of(unit.views, &Preprocessed::ok);
  Compiled result;
  try {
    result = compile(session, unit, cancellation);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::build_failed && knows_headers) {
      add_entry(session.store, failure_entries, search.key(), {.warnings = error.what(), .inputs = known});
    }
    throw;
  }

  Entry& entry = result.entry;
  report.mode = result.ran ? entry.mode : Mode::cached;
  entry.inputs.add(known);
  entry.made_ns = now_ns();
  add_entry(session.store, unit_entries, search.key(), entry);
  session.journal.log(entry.warnings);
  return entry;
}

}  // namespace fatwood
