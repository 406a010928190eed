#include "engine/unit/compile_sliced.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "engine/unit/needed_bodies.h"
#include "engine/unit/spellings.h"

namespace fatwood {
namespace {

// After so many corrected guesses the slice gets every body that it declares.
constexpr int most_guesses = 2;

// Runs the slicer's part in its turn, as a step of the unit.
void run_slicer(Session& session, const Unit& unit, const std::string& name, const Cancellation& cancellation,
                const std::function<void()>& work) {
  std::uint64_t bytes = 0;
  for (const Preprocessed& view : unit.views) bytes += view.text.size();
  const Executor::Slot slot = session.executor.admit({.urgency = 1e5, .memory = 10 * bytes}, cancellation);
  const double start = session.journal.seconds();
  work();
  session.journal.add_step(unit.report.steps, {name, start, session.journal.seconds() - start});
}

std::string widening_reason(const std::vector<std::string>& bodies) {
  if (bodies.empty()) return "the compiler refused a function without its body";
  constexpr std::size_t most_named = 5;
  const std::span named(bodies.data(), std::min(bodies.size(), most_named));
  const std::string others = bodies.size() > most_named ? fmt::format(" and {} more", bodies.size() - most_named) : "";
  return fmt::format("it needs the bodies of {}{}", fmt::join(named, ", "), others);
}

}  // namespace

SlicedCompile compile_sliced(Session& session, const Unit& unit, const Cancellation& cancellation) {
  std::unique_ptr<slicer::Slice> slice;
  run_slicer(session, unit, "slice", cancellation,
             [&] { slice = std::make_unique<slicer::Slice>(slice_unit(session, unit)); });
  std::vector<std::string> restored;
  bool has_all_bodies = false;
  bool has_users_code = false;
  std::optional<DoubtfulSpelling> spelling;
  for (int widenings = 0;;) {
    const slicer::Statistics statistics = slice->statistics();
    unit.report.tokens = statistics.tokens;
    unit.report.kept_tokens = statistics.kept_tokens;
    auto attempt = std::make_unique<SliceAttempt>(session, unit, *slice, has_all_bodies);
    std::vector<std::string> bodies;
    try {
      Compiled compiled = attempt->run(cancellation);
      bodies = attempt->missing_bodies();
      if (bodies.empty() && attempt->doubts_a_warning() && !std::exchange(has_users_code, true)) {
        run_slicer(session, unit, "widen", cancellation, [&] { slice->keep_users_code(); });
        continue;
      }
      if (bodies.empty()) {
        unit.report.mode = widenings == 0 ? Mode::sliced : Mode::widened;
        if (widenings > 0) unit.report.reason = widening_reason(restored);
        if (!slice->why_host_is_whole().empty()) {
          unit.report.mode = Mode::widened;
          unit.report.reason = "its host code is whole, as " + slice->why_host_is_whole();
        }
        if (spelling) spelling->learn_from(attempt->workspace().content(unit.plan.objects.at(0)), session);
        std::string earlier = unit.plan.remarks;
        for (const Preprocessed& view : unit.views) earlier += view.diagnostics;
        compiled.result.printed.insert(0, without_repeats(earlier, compiled.result.printed));
        return {std::move(slice), std::move(attempt), std::move(compiled)};
      }
      remember_needed_bodies(session, unit, bodies);
      if (has_all_bodies) throw Fallback("even with every body " + widening_reason(bodies));
      restored.insert(restored.end(), bodies.begin(), bodies.end());
      has_all_bodies = widenings >= most_guesses;
    } catch (const DoubtfulSpelling& doubtful) {
      // The kernels need not be compiled whole for that.
      if (unit.source.language != Language::cuda) throw;
      slice->keep_hosts_text(spelling.emplace(doubtful).what());
      continue;
    } catch (const BodyRefused&) {
      has_all_bodies = true;
    }
    ++widenings;
    run_slicer(session, unit, "widen", cancellation,
               [&] { has_all_bodies ? slice->widen_fully() : slice->widen(bodies); });
  }
}

}  // namespace fatwood
