#include "engine/stages.h"

#include <algorithm>
#include <array>

#include "engine/link/link.h"
#include "engine/unit/compile.h"
#include "engine/verify/verify.h"
#include "toolchain/link/linker.h"

namespace fatwood {
namespace {

// How long a source is likely to take, for the order in which they start.
double expected_seconds(const Session& session, const Source& source) {
  double seconds = source.language == Language::cxx ? 5 : 10;
  if (const auto identity = identify(source.path)) seconds += 1e-4 * static_cast<double>(identity->size);
  if (!session.last_build) return seconds;
  const auto& units = session.last_build->units;
  const auto unit = std::ranges::find(units, source.path, &UnitReport::source);
  if (unit == units.end() || unit->mode == Mode::cached) return seconds;
  seconds = 0;
  for (const StepReport& step : unit->steps) seconds += step.seconds;
  return seconds;
}

std::string cause_of_compile(const Session& session, const Query& query, const History& now, const Source& source) {
  if (session.options.rebuild) return "FATWOOD_REBUILD is 1";
  if (!query.cause.empty()) return query.cause;
  if (session.last_build) {
    // An edit in a running process changes the module's name too, and so the key. The edit is what the user knows of.
    const Request& last = session.last_build->request;
    const std::size_t position = std::ranges::find(last.sources, source.path, &Source::path) - last.sources.begin();
    if (position < last.sources.size() && last.generated == session.request.generated) {
      Query earlier(RequestActions(last, session.options).unit(position));
      if (!session.cache.find(earlier) && !earlier.cause.empty()) return earlier.cause;
    }
  }
  return what_differs(session.last_build, now, source);
}

// The sources that have no intact objects. Their reports get the cause.
std::vector<std::size_t> stale_units(const Session& session, StoredBuild& stored, History& now) {
  std::vector<std::size_t> stale;
  for (std::size_t position = 0; position < stored.units.size(); ++position) {
    std::optional<ActionResult>& result = stored.units[position];
    Query& query = stored.queries[position];
    if (result && !session.cache.is_intact(*result)) result = session.cache.find(query);
    if (result) {
      session.journal.log(result->printed);
      session.journal.count_hit(session.store, result->outputs, result->seconds);
      continue;
    }
    session.journal.count_miss();
    const Source& source = session.request.sources[position];
    now.units[position].mode = session.options.slice ? Mode::sliced : Mode::plain;
    now.units[position].cause = cause_of_compile(session, query, now, source);
    stale.push_back(position);
  }
  return stale;
}

// torch's libraries are a gigabyte, which a new store has to read once. That need not wait for the link.
void hash_libraries(const Session& session, const Cancellation& cancellation) {
  for (const fs::path& library : library_candidates(session.request)) {
    cancellation.throw_if_cancelled();
    static_cast<void>(session.store.content_of(library));
  }
}

void note_what_is_not_kept(Session& session, const StoredBuild& stored, History& now) {
  const auto note = [&](const std::string& subject, const ActionResult& result) {
    const std::string reason = result.inputs.why_not_kept();
    if (reason.empty()) return;
    now.not_kept.push_back(subject + " was not kept, as " + reason);
    session.journal.log(now.not_kept.back());
  };
  for (std::size_t position = 0; position < stored.units.size(); ++position) {
    note("The object of " + session.request.sources[position].path.native(), *stored.units[position]);
  }
  note("The link", *stored.product);
}

}  // namespace

void run_stages(Session& session, const RequestActions& actions, StoredBuild& stored, History& now) {
  std::vector<Task> tasks;
  Task link{[&](const Cancellation& cancellation) {
    raise_differences(now.units);
    const std::vector<Digest> objects = stored.objects();
    const bool plainly = std::ranges::any_of(stored.units, [](const auto& unit) { return unit->plain; });
    stored.product = make_product(session, actions.link(objects), objects, plainly, now.steps, cancellation);
  }};
  const FastPath fast_path = session.options.verify ? compile_and_verify : compile_sliced;
  const SharedSources shared(session.remotes, session.request, actions, session.options, session.here, session.journal);
  for (const std::size_t position : stale_units(session, stored, now)) {
    const Source& source = session.request.sources[position];
    const double seconds = expected_seconds(session, source);
    const auto compile = [&, position](const Cancellation& cancellation) {
      stored.units[position] =
          make_unit(session, shared, position, stored.queries[position], fast_path, now.units[position], cancellation);
    };
    const auto fetch_or_compile = [&, position, seconds, compile](const Cancellation& cancellation) {
      if (!shared.can_fetch()) {
        compile(cancellation);
      } else if (auto fetched = shared.fetch(position, seconds, cancellation)) {
        session.cache.keep(stored.queries[position].key, *fetched);
        session.journal.log(fetched->printed);
        stored.units[position] = std::move(fetched);
        now.units[position] = {.source = source.path, .mode = Mode::cached};
      } else {
        session.executor.files().run(std::array{Task{compile, {}, seconds}}, cancellation);
      }
      session.progress.finish_file();
      session.backlog.remove(&source);
    };
    session.progress.add_file();
    if (source.language == Language::cuda) session.backlog.set(&source, std::nullopt);
    link.needs.push_back(tasks.size());
    tasks.push_back({fetch_or_compile, {}, seconds});
  }
  link.needs.push_back(tasks.size());
  tasks.push_back({[&](const Cancellation& cancellation) { hash_libraries(session, cancellation); }});
  tasks.push_back(std::move(link));

  const auto tick = [&] {
    session.journal.deliver();
    const auto line = session.progress.line_if_due(session.journal.seconds());
    if (line && session.options.progress) session.options.progress(*line);
    if (session.cancellation.cancelled() || !session.options.interrupted || !session.options.interrupted()) return;
    throw Error(ErrorKind::interrupted, "the build was interrupted");
  };
  // Objects are fetched beside the files that compile, and do not wait for their places.
  TaskPool fetching(2 * session.executor.jobs() + most_transfers);
  TaskPool& pool = shared.can_fetch() ? fetching : session.executor.files();
  pool.run(tasks, session.cancellation, {.tick = tick, .cancel_on_failure = &session.cancellation});
  note_what_is_not_kept(session, stored, now);
}

}  // namespace fatwood
