#include "build/views.h"

#include <algorithm>

#include "base/binary.h"
#include "build/keys.h"
#include "schedule/tasks.h"
#include "toolchain/hip.h"
#include "toolchain/host.h"
#include "toolchain/msvc.h"
#include "toolchain/nvcc.h"

namespace fatwood {
namespace {

constexpr std::string_view bodies_kind = "bodies";

Preprocessed preprocess_view(Session& session, const Unit& unit, const View& view, const Cancellation& cancellation) {
  // Everything else waits for it, and it is short.
  constexpr Demand demand{.urgency = 1e6, .memory = std::uint64_t{256} << 20};
  PreprocessJob job{.compiler = view.compiler,
                    .flags = view.flags,
                    .compiler_fingerprint = unit.plan.host_fingerprint,
                    .source = unit.source.path,
                    .working_directory = session.request.working_directory,
                    .environment = unit.plan.environment,
                    .run = [&](const Command& command) { return session.scheduler.run(command, demand, cancellation); },
                    .use_prefix = session.options.slice && unit.plan.obstacle.empty()};
  if (const std::string* text = generated_text(session.request, unit.source)) job.text = *text;
  const double start = session.journal.seconds();
  Preprocessed result = session.preprocessor.run(job);
  session.journal.add_step(unit.report.steps,
                           {"preprocess " + view.name, start, session.journal.seconds() - start, result.peak_memory});
  return result;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(path, folder).in2 == folder.end();
}

fs::path resolved(const fs::path& path) {
  std::error_code absent;
  return fs::canonical(path, absent);
}

// None of this changes what a tool writes.
void hasten(UnitPlan& plan) {
  // A compiler touches hundreds of megabytes once. Large steps and huge pages spare it most of its page faults.
  plan.environment.try_emplace(
      "GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:glibc.malloc.mmap_threshold=33554432");
  for (Step& step : plan.steps) {
    if (step.role != Role::compile_host || plan.host_is_clang) continue;
    // The assembler runs beside the compiler, and a slice is done before it needs to collect garbage.
    step.arguments.insert(step.arguments.end(), {"-pipe", "--param=ggc-min-heapsize=524288"});
  }
}

UnitPlan plan_source(const Request& request, std::size_t position, const Prober& prober) {
  const Source& source = request.sources[position];
  if (on_windows || is_msvc(request.cxx)) return plan_for_msvc(request, source);
  if (source.language == Language::hip) return plan_hip(request, position, prober);
  return source.language == Language::cuda ? plan_cuda(request, position, prober) : plan_cxx(request, source, prober);
}

bool optimises(const std::string& flag) { return flag.starts_with("-O") && flag != "-O0"; }

Digest bodies_key(const Unit& unit) {
  return Hasher().add(unit.plan.host_fingerprint).add(static_cast<std::uint64_t>(unit.source.language)).finish();
}

std::vector<std::string> needed_bodies(const Session& session, const Unit& unit) {
  const auto record = session.store.read_record(bodies_kind, bodies_key(unit));
  return record ? BinaryReader(*record).texts() : std::vector<std::string>();
}

}  // namespace

Unit prepare_unit(Session& session, std::size_t position, UnitReport& report, const Cancellation& cancellation) {
  const Source& source = session.request.sources[position];
  const Prober prober(session.store, cancellation);
  Unit unit{source, report, plan_source(session.request, position, prober)};
  hasten(unit.plan);
  unit.views.resize(unit.plan.views.size());
  std::vector<Task> tasks;
  tasks.reserve(unit.views.size());
  for (std::size_t index = 0; index < unit.views.size(); ++index) {
    tasks.push_back({[&, index](const Cancellation& own) {
      unit.views[index] = preprocess_view(session, unit, unit.plan.views[index], own);
    }});
  }
  run_tasks(tasks, cancellation);
  return unit;
}

std::vector<std::string> spelled_roots(const Request& request, const UnitPlan& plan) {
  std::vector<std::string> spellings(request.library_roots.begin(), request.library_roots.end());
  std::vector<fs::path> roots;
  std::ranges::transform(request.library_roots, std::back_inserter(roots), resolved);
  std::erase(roots, fs::path());
  const Arguments& flags = plan.views.at(0).flags;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    if (!flags[index].starts_with("-I")) continue;
    const std::string folder =
        flags[index] == "-I" && index + 1 < flags.size() ? flags[++index] : flags[index].substr(2);
    const fs::path real = resolved(request.working_directory / folder);
    if (std::ranges::any_of(roots, [&](const fs::path& root) { return is_within(real, root); })) {
      spellings.push_back(folder);
    }
  }
  return spellings;
}

slicer::Slice slice_unit(const Session& session, const Unit& unit) {
  std::vector<std::string_view> texts;
  texts.reserve(unit.views.size());
  for (const Preprocessed& view : unit.views) texts.emplace_back(view.text);
  return {texts,
          {.library_roots = spelled_roots(session.request, unit.plan),
           .cuda = unit.source.language == Language::cuda,
           .hip = unit.source.language == Language::hip,
           .optimised = std::ranges::any_of(unit.plan.views.at(0).flags, optimises),
           .needed_bodies = needed_bodies(session, unit)}};
}

void remember_needed_bodies(const Session& session, const Unit& unit, const std::vector<std::string>& bodies) {
  // Each makes every later slice a little larger, so the oldest are forgotten.
  constexpr std::size_t most_remembered = 2000;
  const FileLock lock = session.store.lock(bodies_key(unit), session.cancellation);
  std::vector<std::string> known = needed_bodies(session, unit);
  for (const std::string& body : bodies) {
    if (std::ranges::count(known, body) == 0) known.insert(known.begin(), body);
  }
  known.resize(std::min(known.size(), most_remembered));
  session.store.put_record(bodies_kind, bodies_key(unit), BinaryWriter().texts(known).bytes());
}

}  // namespace fatwood
