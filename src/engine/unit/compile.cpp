#include "engine/unit/compile.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "base/text.h"
#include "deps/input_list.h"
#include "deps/trace.h"
#include "engine/unit/compile_plain.h"
#include "engine/unit/large_libraries.h"
#include "engine/unit/late_names.h"
#include "engine/unit/layout.h"
#include "engine/unit/spellings.h"
#include "flags/summary.h"

namespace fatwood {
namespace {

// A compile that fails leaves its error for those who were waiting for it.
Action failure_of(const Query& compile) { return {compile.key, {}, {}, {"error"}}; }

// An older failure may have had a cause that is gone.
void throw_shared_failure(const Session& session, const Query& compile) {
  const auto is_recent = [&](const ActionResult& failure) {
    return failure.made_ns > session.journal.began_ns() && failure.made_ns <= now_ns();
  };
  Query query(failure_of(compile));
  if (const auto failure = session.cache.find(query, is_recent)) throw Error(ErrorKind::build_failed, failure->printed);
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
Reason find_why_plain(const Session& session, Unit& unit) {
  Reason why_plain = session.options.slice ? unit.plan.why_plain : "FATWOOD_SLICE is 0";
  if (const std::string header = find_precompiled_header(session, unit); why_plain.empty() && !header.empty()) {
    why_plain = "there is the precompiled header " + header;
  }
  const auto failed = std::ranges::find_if_not(unit.views, &Preprocessed::ok);
  if (failed == unit.views.end()) return why_plain.empty() ? find_unseen_file(session, unit) : why_plain;
  if (why_plain.empty() && failed->status == 1 && contains(failed->diagnostics, "error: ")) {
    throw Error(ErrorKind::build_failed, failed->diagnostics);
  }
  unit.report.sliced_output = failed->diagnostics;
  unit.views.clear();
  return why_plain.empty() ? "the preprocessor failed" : why_plain;
}

// Takes the fast path as far as it goes, and otherwise runs the user's own command.
Compiled compile_views(Session& session, Unit& unit, FastPath fast_path, const Cancellation& cancellation) {
  Reason reason = find_why_plain(session, unit);
  std::optional<DoubtfulSpelling> spelling;
  const auto compile = [&](const Cancellation& own) {
    std::optional<Compiled> compiled = compile_without_names(session, unit, own);
    return compiled ? std::move(*compiled) : fast_path(session, unit, own).compiled;
  };
  try {
    if (reason.empty()) return with_large_libraries(session, unit, compile, cancellation);
  } catch (const DoubtfulSpelling& doubtful) {
    reason = spelling.emplace(doubtful).what();
  } catch (const Fallback& fallback) {
    reason = fallback.what();
  } catch (const slicer::CannotSlice& refusal) {
    reason = fmt::format("the slicer refused: {}", refusal.what());
  } catch (const std::logic_error& fault) {
    reason = fmt::format("the slicer failed: {}", fault.what());
  }
  unit.report.mode = Mode::plain;
  unit.report.why_unsplit.clear();
  unit.report.kernels.clear();
  unit.report.reason = reason;
  session.journal.log(fmt::format("Compiling {} whole, as {}", unit.source.path.native(), reason));
  Compiled whole = compile_plain(session, unit, cancellation);
  if (const auto object = spelling ? session.store.read_blob(whole.result.outputs.at(0)) : std::nullopt) {
    spelling->learn_from(object->text(), session);
  }
  return whole;
}

// What the unit depends on, as far as that is known before it is compiled.
Inputs known_inputs(const Session& session, const Unit& unit) {
  Inputs known = unit.plan_inputs;
  if (!unit.plan.repeatable) known.mark_uncacheable("it depends on which GPUs there are");
  for (const fs::path& tool : unit.plan.tools) {
    const auto is_it = [&](const Fingerprint& fingerprint) { return fingerprint.subject == tool.native(); };
    if (std::ranges::none_of(known.fingerprints, is_it)) known.add(Fingerprint::of_file(tool, session.store));
  }
  for (const Preprocessed& view : unit.views) {
    if (view.ok()) known.add(view.inputs);
  }
  return known;
}

ActionResult compile_file(Session& session, std::size_t position, const Query& query, FastPath fast_path,
                          UnitReport& report, const Cancellation& cancellation) {
  throw_shared_failure(session, query);
  session.journal.log(fmt::format("Compiling {}, as {}", report.source.native(), report.cause));
  Unit unit = prepare_unit(session, position, report, cancellation);
  Inputs known = known_inputs(session, unit);
  const bool knows_headers = !unit.views.empty() && std::ranges::all_of(unit.views, &Preprocessed::ok);
  // It only reads the views, and the compile need not wait for it.
  const std::shared_future<Inputs> layout = std::async(std::launch::async, [&] {
    if (!knows_headers) return Inputs();
    Inputs found{.fingerprints = fingerprints_of_layout(session, unit)};
    if (session.options.executor) unit.release_pages();
    return found;
  });
  try {
    auto [result, ran] = compile_views(session, unit, fast_path, cancellation);
    if (!ran) report.mode = Mode::cached;
    result.inputs.add(known);
    result.inputs.add(layout.get());
    result.seconds = 0;
    for (const StepReport& step : report.steps) result.seconds += step.seconds;
    session.journal.log(result.printed);
    return result;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::build_failed && error.failure() == Failure::compile && knows_headers) {
      known.add(layout.get());
      session.cache.keep(failure_of(query).digest(), {.printed = error.what(), .inputs = known});
    }
    throw;
  }
}

}  // namespace

ActionResult make_unit(Session& session, const SharedSources& shared, std::size_t position, Query& query,
                       FastPath fast_path, UnitReport& report, const Cancellation& cancellation) {
  const auto run = [&] {
    ActionResult result = compile_file(session, position, query, fast_path, report, cancellation);
    shared.offer(position, result);
    return result;
  };
  const auto [result, ran] = session.find_or_run(query, "compiling " + report.source.native(), run, cancellation);
  if (!ran) report = {.source = report.source, .mode = Mode::cached};
  return result;
}

}  // namespace fatwood
