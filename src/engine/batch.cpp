#include "engine/batch.h"

#include <fmt/format.h>

#include <mutex>
#include <utility>
#include <vector>

#include "base/system.h"
#include "schedule/executor.h"
#include "store/mapped_blobs.h"

namespace fatwood {
namespace {

// Carries calls from the items' threads to the caller's.
class Mailbox {
 public:
  void post(std::function<void()> call) {
    const std::scoped_lock lock(mutex_);
    calls_.push_back(std::move(call));
  }

  std::function<void(std::string_view)> relay(const std::function<void(std::string_view)>& callback) {
    if (!callback) return {};
    return
        [this, &callback](std::string_view text) { post([&callback, copy = std::string(text)] { callback(copy); }); };
  }

  void deliver() {
    std::unique_lock lock(mutex_);
    const auto calls = std::exchange(calls_, {});
    lock.unlock();
    for (const auto& call : calls) call();
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> calls_;
};

std::exception_ptr run_job(const BatchJob& job, BuildOptions options, std::optional<double> limit,
                           const Cancellation& cancellation) {
  const auto began = std::chrono::steady_clock::now();
  bool late = false;
  options.interrupted = [&] {
    // The second bound is for a tool that hangs outside any job, as when it is asked for its version.
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
    late = limit && (options.executor->seconds_busy() > *limit || elapsed.count() > 10 * *limit + 60);
    return late || cancellation.cancelled();
  };
  try {
    job.work(options);
    return nullptr;
  } catch (const std::exception&) {
    return late ? std::make_exception_ptr(TimedOut(*limit)) : std::current_exception();
  }
}

}  // namespace

TimedOut::TimedOut(double seconds)
    : Error(Failure::timeout, fmt::format("it was stopped after {:g} s, which is the timeout", seconds)) {}

void run_batch(std::span<const BatchJob> jobs, const BuildOptions& options, const BatchOptions& batch) {
  const Executor executor(Store(options.store), options.jobs);
  const auto blobs = std::make_shared<MappedBlobs>();
  Mailbox mailbox;
  const auto run_item = [&](std::size_t position, const Cancellation& cancellation) {
    BuildOptions own = options;
    own.executor = executor.make_sibling();
    own.blobs = blobs;
    // What the earlier jobs of a long batch have made could be pruned before its end, and later ones may need it.
    if (jobs.size() - position > executor.jobs() + 1) own.chores = nullptr;
    own.notice = mailbox.relay(options.notice);
    own.log = jobs[position].verbose ? mailbox.relay(options.log) : nullptr;
    const auto failure = run_job(jobs[position], std::move(own), batch.seconds_each, cancellation);
    // Each of the many threads' heaps would otherwise keep its peak.
    trim_heap();
    mailbox.post([&batch, position, failure] { batch.ended(position, failure); });
  };
  std::vector<Task> tasks;
  tasks.reserve(jobs.size());
  for (std::size_t position = 0; position < jobs.size(); ++position) {
    tasks.push_back({[&run_item, position](const Cancellation& cancellation) { run_item(position, cancellation); }});
  }

  const auto tick = [&] {
    mailbox.deliver();
    if (!options.interrupted || !options.interrupted()) return;
    // The builds learn of it one by one, and each would leave its turn to one that has not yet.
    executor.close();
    throw Error(ErrorKind::interrupted, "the batch was interrupted");
  };
  TaskPool(executor.jobs() + 1).run(tasks, Cancellation(), {.tick = tick});
  mailbox.deliver();
}

}  // namespace fatwood
