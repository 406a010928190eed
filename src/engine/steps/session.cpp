#include "engine/steps/session.h"

#include <fmt/format.h>

#include <thread>
#include <utility>

#include "base/shell.h"
#include "base/text.h"
#include "toolchain/msvc/msvc.h"

namespace fatwood {

using namespace std::chrono_literals;

namespace {

fs::path scratch_parent(const Request& request, const Store& store) {
  // nvcc hands paths to a shell and puts them in lists, so the folder's name must be a simple one.
  for (const std::string& folder : {variable(request.environment, "TMPDIR"), std::string("/tmp")}) {
    if (!on_windows && folder.starts_with('/') && quote_shell_word(folder) == folder && !contains(folder, ",") &&
        can_write(folder)) {
      return folder;
    }
  }
  return store.scratch().path().parent_path();
}

}  // namespace

Session::Session(const Request& request, const BuildOptions& options, const Store& store, Journal& journal,
                 const Digest& wrappers, Remotes* remotes)
    : request(request),
      options(options),
      store(store),
      wrappers(wrappers),
      journal(journal),
      last_build(read_history(store, request.name)),
      owned_executor(options.executor
                         ? options.executor
                         : std::make_shared<Executor>(store, options.jobs, System{.jobserver = options.jobserver})),
      scratch_area(scratch_parent(request, store)),
      preprocessor(here, cancellation),
      remotes(remotes) {}

ActionCache::Outcome Session::find_or_run(Query& query, std::string_view work, const std::function<ActionResult()>& run,
                                          const Cancellation& cancellation, const ActionCache::Accept& accept) {
  constexpr double long_wait = 10;
  std::optional<double> tell_at = journal.seconds() + long_wait;
  const auto waiting = [&](const std::string& holder) {
    if (!tell_at || journal.seconds() < *tell_at) return;
    tell_at.reset();
    journal.notice(fmt::format("waiting for {}, which is {}", holder.empty() ? "another process" : holder, work));
  };
  if (query.seconds == 0) return cache.find_or_run(query, run, cancellation, accept, waiting);
  bool is_fetched = false;
  const auto fetch_or_run = [&] {
    std::optional<ActionResult> result = shared.fetch(query.key, query.seconds, accept, cancellation);
    is_fetched = result.has_value();
    if (!is_fetched) shared.offer(query.key, result.emplace(run()));
    return std::move(*result);
  };
  auto [result, is_new] = cache.find_or_run(query, fetch_or_run, cancellation, accept, waiting);
  is_new ? journal.count_miss() : journal.count_hit(store, result.outputs, result.seconds);
  return {std::move(result), is_new && !is_fetched};
}

TemporaryFolder Session::scratch() const { return TemporaryFolder(scratch_area.path()); }

ProcessResult Session::run(const std::string& name, Command command, const fs::path& scratch, const Cost& cost,
                           std::vector<StepReport>& steps, const Cancellation& cancellation) {
  command.environment[on_windows ? "TMP" : "TMPDIR"] = scratch;
  if (options.log) journal.log(join_shell_words(command.arguments));
  const Progress::Step shown(progress, name);
  ProcessResult result = executor.run(command, cost, cancellation);
  journal.add_step(steps, {name, journal.seconds(result.start), result.seconds, result.peak_memory});
  // Not every tool notices that a write has failed.
  if (is_disk_full(scratch)) {
    throw Error(ErrorKind::system, fmt::format("No space left on device for the compilers' files in {}. Free some, or "
                                               "name another folder in TMPDIR.",
                                               scratch_area.path().parent_path().native()));
  }
  return result;
}

Observed Session::observe(const std::string& name, Command command, const fs::path& scratch, const Cost& cost,
                          std::vector<StepReport>& steps, const Cancellation& cancellation) {
  const std::chrono::nanoseconds elapsed(now_ns() - journal.began_ns());
  if (elapsed >= 0ns) std::this_thread::sleep_for(settling_time - elapsed);
  const auto start = [&](const Command& own) { return run(name, own, scratch, cost, steps, cancellation); };
  Observed observed;
  if (is_msvc(request.cxx)) {
    observed.process = start(command);
    return observed;
  }
  command.environment["TMPDIR"] = scratch;
  observed = fatwood::observe(std::move(command), start);
  observed.trace.forget(store.blob_path({}).parent_path());
  return observed;
}

Error failure_of_tool(const ProcessResult& result, Failure usual, const std::string& output) {
  return {ran_out_of_memory(result) ? Failure::memory : usual, output};
}

std::string output_of(const ProcessResult& result, std::string_view tool) {
  std::string output = result.standard_output + result.standard_error;
  if (!output.empty() && !output.ends_with('\n')) output += '\n';
  if (ran_out_of_memory(result)) {
    output += fmt::format(
        "{} was killed or ran out of memory, even with no other job beside it. Free some memory, "
        "or split the source.\n",
        tool);
  } else if (!result.ok() && output.empty()) {
    output = fmt::format("{} ended with status {} and said nothing.\n", tool, result.status);
  }
  return output;
}

}  // namespace fatwood
