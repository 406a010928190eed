#include "engine/unit/views.h"

#include <fmt/format.h>

#include <algorithm>

#include "action/rules.h"
#include "base/parallel.h"
#include "base/system.h"
#include "engine/unit/needed_bodies.h"
#include "engine/unit/saved_indexes.h"
#include "flags/summary.h"
#include "toolchain/planner.h"

namespace fatwood {
namespace {

Preprocessed preprocess_view(Session& session, const Unit& unit, const View& view, const Cancellation& cancellation) {
  PreprocessJob job{
      .compiler = view.compiler,
      .flags = view.flags,
      .compiler_fingerprint = Hasher().add(rules_digest()).add(unit.plan.host_fingerprint).finish(),
      .source = unit.source.path,
      .working_directory = session.request.working_directory,
      .environment = unit.plan.environment,
      .run = [&](const Command& command) { return session.executor.run(command, preprocessing_cost, cancellation); },
      .use_prefix = session.options.slice && unit.plan.why_plain.empty(),
      .keep_macros = !view.restored_file.empty()};
  constexpr double usual_layer_seconds = 0.5;
  job.fetch_layer = [&](const Digest& key, const ActionCache::Accept& accept) {
    static_cast<void>(session.shared.fetch(key, usual_layer_seconds, accept, cancellation));
  };
  if (session.shared.can_offer()) {
    job.offer_layer = [&](const Digest& key, const ActionResult& result) { session.shared.offer(key, result); };
  }
  job.environment["TMPDIR"] = session.scratch_area.path();
  if (unit.text != nullptr) job.text = *unit.text;
  const double start = session.journal.seconds();
  Preprocessed result = session.preprocessor.run(job);
  if (job.use_prefix && !result.why_whole.empty()) {
    session.journal.log(fmt::format("The {} view of {} was preprocessed whole, as {}", view.name,
                                    unit.source.path.native(), result.why_whole));
  }
  session.journal.add_step(unit.report.steps,
                           {"preprocess " + view.name, start, session.journal.seconds() - start, result.peak_memory});
  return result;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(path, folder).in2 == folder.end();
}

bool has_debugging_information(const UnitPlan& plan) {
  return std::ranges::any_of(plan.steps,
                             [](const Step& step) { return step.role == Role::compile_host && step.positions_matter; });
}

fs::path resolved(const fs::path& path) {
  std::error_code absent;
  return fs::canonical(path, absent);
}

}  // namespace

Unit prepare_unit(Session& session, std::size_t position, UnitReport& report, const Cancellation& cancellation) {
  const Source& source = session.request.sources[position];
  const Prober prober(session.here, session.wrappers, cancellation);
  Unit unit{source, report, plan_source(session.request, position, prober)};
  unit.plan_inputs = prober.inputs();
  if (session.wrappers != Digest()) {
    unit.plan.host_fingerprint = Hasher().add(unit.plan.host_fingerprint).add(session.wrappers).finish();
    for (Step& step : unit.plan.steps) step.tool = Hasher().add(step.tool).add(session.wrappers).finish();
  }
  unit.text = generated_text(session.request, source);
  preprocess_views(session, unit, cancellation);
  return unit;
}

void preprocess_views(Session& session, Unit& unit, const Cancellation& cancellation) {
  unit.views.resize(unit.plan.views.size());
  std::vector<Task> tasks;
  tasks.reserve(unit.views.size());
  for (std::size_t index = 0; index < unit.views.size(); ++index) {
    tasks.push_back({[&, index](const Cancellation& own) {
                       unit.views[index] = preprocess_view(session, unit, unit.plan.views[index], own);
                     },
                     {},
                     preprocessing_cost.urgency});
  }
  session.executor.steps().run(tasks, cancellation);
}

std::vector<std::string> spelled_roots(const Request& request, const UnitPlan& plan) {
  std::vector<std::string> spellings(request.library_roots.begin(), request.library_roots.end());
  std::vector<fs::path> roots;
  std::ranges::transform(request.library_roots, std::back_inserter(roots), resolved);
  std::erase(roots, fs::path());
  for (const std::string& folder : values_of(plan.views.at(0).flags, {"-I"})) {
    const fs::path real = resolved(request.working_directory / folder);
    if (std::ranges::any_of(roots, [&](const fs::path& root) { return is_within(real, root); })) {
      spellings.push_back(folder);
    }
  }
  append(spellings, plan.large_libraries);
  return spellings;
}

bool is_under_any(std::string_view file, const std::vector<std::string>& roots) {
  return std::ranges::any_of(roots, [&](const std::string& root) {
    return !root.empty() && file.starts_with(root) && (root.ends_with('/') || file.substr(root.size(), 1) == "/");
  });
}

bool any_occurrence(std::string_view text, std::string_view word,
                    const std::function<bool(std::size_t, std::string_view)>& test) {
  std::size_t marker = 0;
  for (std::size_t seen = 0, at = find_text(text, word); at != std::string_view::npos;
       seen = at, at = find_text(text, word, at + 1)) {
    const std::size_t later = text.substr(seen, at - seen).rfind("\n# ");
    if (later != std::string_view::npos) marker = seen + later;
    const std::size_t name = text.find('"', marker) + 1;
    if (test(at, text.substr(name, text.find('"', name) - name))) return true;
  }
  return false;
}

bool is_library_file(std::string_view file, const Unit& unit, const std::vector<std::string>& roots) {
  const std::string entered_as_system_header = fmt::format("\"{}\" 1 3", file);
  return is_under_any(file, roots) || std::ranges::any_of(unit.views, [&](const Preprocessed& view) {
           return find_text(view.text(), entered_as_system_header) != std::string_view::npos;
         });
}

bool can_be_completed_late(const Session& session, const Unit& unit) {
  return !session.options.verify && !has_debugging_information(unit.plan);
}

slicer::Options slicer_options(Session& session, const Unit& unit, const Cancellation& cancellation) {
  const bool is_cuda = unit.source.language == Language::cuda;
  slicer::Options options{
      .library_roots = spelled_roots(session.request, unit.plan),
      .cuda = is_cuda,
      .hip = unit.source.language == Language::hip,
      .gcc = !unit.plan.host_is_clang,
      .optimised = optimises(unit.plan.views.at(0).flags),
      .keeps_users_code = unit.plan.warnings_may_be_errors ||
                          (is_cuda && find_text(unit.views.back().text(), "nv_diag_error") != std::string_view::npos),
      .keeps_device_bodies = !session.request.lazy_compiler.empty(),
      .keeps_all_bodies = unit.plan.optimises_at_link,
      .late_lines = is_cuda && can_be_completed_late(session, unit),
      .needed_bodies = needed_bodies(session, unit)};
  options.may_share = options.gcc && !options.keeps_users_code && !has_debugging_information(unit.plan);
  options.saved.resize(unit.views.size());
  for_each_index(unit.views.size(), 1, [&](std::size_t view) {
    options.saved[view] = saved_index(session, unit.views[view], options.library_roots, cancellation);
  });
  return options;
}

slicer::IndexedViews index_unit(const Unit& unit, const slicer::Options& options) {
  std::vector<std::string_view> texts;
  texts.reserve(unit.views.size());
  for (const Preprocessed& view : unit.views) texts.emplace_back(view.text());
  return slicer::index_views(texts, options);
}

void run_slicer(Session& session, const Unit& unit, const std::string& name, const Cancellation& cancellation,
                const std::function<void()>& work) {
  std::uint64_t bytes = 0;
  for (const Preprocessed& view : unit.views) bytes += view.text().size();
  // A batch has other work for the cores, and its caller's memory should not grow with each of them.
  if (session.options.executor) unit.release_pages();
  const auto turn = session.options.executor ? session.executor.take_heap_turn(cancellation) : nullptr;
  const Executor::Slot slot = session.executor.admit({.urgency = 1e5, .memory = 10 * bytes}, cancellation);
  const double start = session.journal.seconds();
  work();
  session.journal.add_step(unit.report.steps, {name, start, session.journal.seconds() - start});
}

}  // namespace fatwood
