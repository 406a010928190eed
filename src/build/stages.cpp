#include "build/stages.h"

#include <algorithm>

#include "build/verify.h"
#include "schedule/tasks.h"
#include "toolchain/linker.h"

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

std::string cause_of_compile(const Session& session, const Search& search, const History& now, const Source& source) {
  if (session.options.rebuild) return "FATWOOD_REBUILD is 1";
  if (!search.cause().empty()) return search.cause();
  if (session.last_build) {
    // An edit in a running process changes the module's name too, and so the key. The edit is what the user knows of.
    const Request& last = session.last_build->request;
    const std::size_t position = std::ranges::find(last.sources, source.path, &Source::path) - last.sources.begin();
    if (position < last.sources.size()) {
      Search earlier(unit_entries, RequestKeys(last, session.options).unit(position));
      Freshness freshness(session.here);
      if (!earlier.next(session.store, freshness) && !earlier.cause().empty()) return earlier.cause();
    }
  }
  return what_differs(session.last_build, now, source);
}

// The sources that have no intact objects, the slowest first. Their reports get the cause.
std::vector<std::size_t> stale_units(const Session& session, Lookup& lookup, History& now) {
  std::vector<std::size_t> stale;
  std::vector<double> seconds(lookup.units.size());
  for (std::size_t position = 0; position < lookup.units.size(); ++position) {
    std::optional<Entry>& entry = lookup.units[position];
    Search& search = lookup.searches[position];
    if (entry) entry = search.next_intact(session.here, entry);
    if (entry) {
      session.journal.log(entry->warnings);
      continue;
    }
    const Source& source = session.request.sources[position];
    now.units[position].mode = session.options.slice ? Mode::sliced : Mode::plain;
    now.units[position].cause = cause_of_compile(session, search, now, source);
    seconds[position] = expected_seconds(session, source);
    stale.push_back(position);
  }
  std::ranges::stable_sort(stale, std::greater(), [&](std::size_t position) { return seconds[position]; });
  return stale;
}

// torch's libraries are a gigabyte, which a new store has to read once. That need not wait for the link.
void hash_libraries(const Session& session, const Cancellation& cancellation) {
  for (const fs::path& library : library_candidates(session.request)) {
    cancellation.throw_if_cancelled();
    static_cast<void>(session.store.content_of(library));
  }
}

void note_what_is_not_kept(Session& session, const Lookup& lookup, History& now) {
  const auto note = [&](const std::string& subject, const Entry& entry) {
    const std::string reason = entry.inputs.why_not_kept();
    if (reason.empty()) return;
    now.not_kept.push_back(subject + " was not kept, as " + reason);
    session.journal.log(now.not_kept.back());
  };
  for (std::size_t position = 0; position < lookup.units.size(); ++position) {
    note("The object of " + session.request.sources[position].path.native(), *lookup.units[position]);
  }
  note("The link", *lookup.product);
}

}  // namespace

void run_stages(Session& session, const RequestKeys& keys, Lookup& lookup, History& now) {
  std::vector<Task> tasks;
  Task link{[&](const Cancellation& cancellation) {
    raise_differences(now.units);
    const std::vector<Digest> objects = lookup.objects();
    const bool plainly = std::ranges::any_of(lookup.units, [](const auto& unit) { return unit->mode == Mode::plain; });
    lookup.product = make_product(session, keys.link(objects), objects, plainly, now.steps, cancellation);
  }};
  for (const std::size_t position : stale_units(session, lookup, now)) {
    session.progress.add_file();
    link.needs.push_back(tasks.size());
    tasks.push_back({[&, position](const Cancellation& cancellation) {
      lookup.units[position] =
          make_unit(session, position, lookup.searches[position], now.units[position], cancellation);
      session.progress.finish_file();
    }});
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
  // A unit holds its whole text in memory from start to end, so only a few more than can run are begun.
  const std::size_t jobs = session.scheduler.jobs();
  run_tasks(tasks, session.cancellation,
            {.most_at_once = jobs + jobs / 2 + 1, .tick = tick, .cancel_on_failure = &session.cancellation});
  note_what_is_not_kept(session, lookup, now);
}

}  // namespace fatwood
