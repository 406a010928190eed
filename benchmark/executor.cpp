// Times the executor on graphs of pretended actions, to show that neither the time for each nor the number of threads
// grows with the graph. See docs/evidence.md.

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <iterator>

#include "action/action_cache.h"
#include "schedule/executor.h"

namespace fatwood {
namespace {

constexpr unsigned jobs = 16;
constexpr std::size_t files = 50;

struct Timing {
  double seconds = 0;
  std::ptrdiff_t threads = 0;
};

// Each file adds its kernels once it runs: for each a compile and an assembly, and then one step that joins them.
Timing run_graph(std::size_t actions, const Store& store) {
  std::atomic<std::size_t> ran = 0;
  System system;
  system.run = [&](const Command&, const Cancellation&) {
    ++ran;
    return ProcessResult();
  };
  Executor executor(store, jobs, system);
  const Environment environment;
  const fs::path folder = store.root();
  const ActionCache cache({store, environment, folder});

  const auto compile_file = [&](std::size_t file, const Cancellation& cancellation) {
    std::vector<Task> steps(actions / files);
    for (std::size_t step = 0; step < steps.size(); ++step) {
      steps[step].work = [&, step](const Cancellation& own) {
        const Arguments words = {"tool", std::to_string(file), std::to_string(step)};
        Query query(Action({}, words, {}, {}));
        const auto run = [&] { return ActionResult{.printed = executor.run({words}, {}, own).standard_error}; };
        static_cast<void>(cache.find_or_run(query, run, own));
      };
      steps[step].seconds = static_cast<double>(step % 7);
      if (step % 2 == 1) steps[step].needs.push_back(step - 1);
      if (step + 2 < steps.size() && step % 2 == 1) steps.back().needs.push_back(step);
    }
    executor.steps().run(steps, cancellation);
  };
  std::vector<Task> tasks(files);
  for (std::size_t file = 0; file < files; ++file) {
    tasks[file].work = [&, file](const Cancellation& own) { compile_file(file, own); };
  }

  const auto began = std::chrono::steady_clock::now();
  executor.files().run(tasks, Cancellation());
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
  if (ran != actions) throw Error(ErrorKind::build_failed, fmt::format("{} of {} actions ran", ran.load(), actions));
  // Threads last as long as the executor.
  return {elapsed.count(), std::distance(fs::directory_iterator("/proc/self/task"), {})};
}

}  // namespace
}  // namespace fatwood

int main() try {
  fmt::print("| actions | seconds | microseconds each | threads |\n|---|---|---|---|\n");
  for (const std::size_t actions : {1'000, 10'000, 100'000}) {
    const fatwood::TemporaryFolder folder;
    const auto [seconds, threads] = fatwood::run_graph(actions, fatwood::Store(folder.path()));
    fmt::print("| {} | {:.2f} | {:.0f} | {} |\n", actions, seconds, seconds / actions * 1e6, threads);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
