#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "build/compile.h"
#include "build/stages.h"
#include "flags/summary.h"
#include "preprocess/inputs.h"
#include "toolchain/host.h"

namespace fatwood {
namespace {

// If the build that we waited for has failed on the same inputs, its error is ours too. An older failure may have had
// a cause that is gone.
void share_failure(const Session& session, const Digest& key) {
  for (const Entry& failure : read_entries(session.store, failure_entries, key)) {
    if (failure.made_ns > session.journal.began_ns() && failure.made_ns <= now_ns() &&
        !Freshness(session.store).first_change(failure)) {
      throw Error(ErrorKind::build_failed, failure.warnings);
    }
  }
}

std::vector<fs::path> files_named_for(const Request& request, const Source& source) {
  auto named =
      files_named_by(with_leading_flags(compiler_of(request, source), source.flags), request.working_directory);
  // A compiler that a flag names, as -ccbin does, is among the tools already.
  std::erase_if(named, can_execute);
  return named;
}

// A step's key has only the text of the views, so no flag may have a tool read any other file.
std::string find_unseen_file(const Session& session, const Unit& unit) {
  std::vector<fs::path> named = files_named_for(session.request, unit.source);
  for (const Preprocessed& view : unit.views) {
    if (named.empty()) break;
    for (const std::string& header : files_read(view.inputs, session.store)) {
      std::erase_if(named, [&](const fs::path& file) {
        return file.filename() == fs::path(header).filename() && identify(file) == identify(header.c_str());
      });
    }
  }
  return named.empty() ? "" : fmt::format("a flag names the file {}", named[0].native());
}

// Why the unit cannot take the fast path; empty if it can. Throws if the preprocessor has found the user's mistake.
std::string find_obstacle(const Session& session, Unit& unit) {
  std::string obstacle = session.options.slice ? unit.plan.obstacle : "FATWOOD_SLICE is 0";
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
Compiled known_inputs(const Session& session, const Unit& unit, std::int64_t began_ns) {
  Compiled known{.trusted = unit.plan.repeatable};
  for (const fs::path& tool : unit.plan.tools) known.entry.tools.push_back(Stamp::of(tool));
  for (const Preprocessed& view : unit.views) {
    if (!view.ok()) continue;
    known.entry.inputs.insert(known.entry.inputs.end(), view.inputs.begin(), view.inputs.end());
    known.trusted &= view.distrust.empty();
  }
  const std::vector<fs::path> named = files_named_for(session.request, unit.source);
  if (!named.empty()) known.trusted &= record_inputs(known.entry, session.store, named, began_ns);
  return known;
}

}  // namespace

Entry make_unit(Session& session, std::size_t position, Search& search, UnitReport& report,
                const Cancellation& cancellation) {
  const FileLock lock = session.lock(search.key(), "compiling " + report.source.native(), cancellation);
  if (auto entry = search.next_intact(session.store)) {
    report = {.source = report.source, .mode = Mode::cached};
    return *entry;
  }
  share_failure(session, search.key());

  session.journal.log(fmt::format("Compiling {}, as {}", report.source.native(), report.cause));
  Unit unit = prepare_unit(session, position, report, cancellation);
  const Compiled known = known_inputs(session, unit, now_ns());
  Compiled result;
  try {
    result = compile(session, unit, cancellation);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::build_failed && known.trusted && !known.entry.inputs.empty()) {
      add_entry(session.store, failure_entries, search.key(), {.warnings = error.what(), .inputs = known.entry.inputs});
    }
    throw;
  }

  Entry& entry = result.entry;
  report.mode = result.ran ? entry.mode : Mode::cached;
  entry.inputs.insert(entry.inputs.end(), known.entry.inputs.begin(), known.entry.inputs.end());
  entry.tools.insert(entry.tools.end(), known.entry.tools.begin(), known.entry.tools.end());
  entry.made_ns = now_ns();
  if (result.trusted && known.trusted) add_entry(session.store, unit_entries, search.key(), entry);
  session.journal.log(entry.warnings);
  return entry;
}

}  // namespace fatwood
