#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "base/cancellation.h"

namespace fatwood {

struct Task {
  std::function<void(const Cancellation&)> work;
  std::vector<std::size_t> needs;  // positions of earlier tasks that must end first
  double seconds = 0;              // expected
};

// For each task, the expected seconds from its start to the end of all that waits for it.
[[nodiscard]] std::vector<double> critical_paths(std::span<const Task> tasks);

struct Supervision {
  std::function<void()> tick;  // called on the caller's thread, at least once in Cancellation::patience; may throw
  Cancellation* cancel_on_failure = nullptr;  // for waits that cannot be given a task's own cancellation
};

// A bounded number of threads that work off one graph, the longest critical path first. Any number of callers may add
// to the graph while it runs. A task may add tasks to another pool, but not to its own, whose threads might all wait
// then.
class TaskPool {
 public:
  explicit TaskPool(std::size_t most_threads) : most_threads_(most_threads) {}
  ~TaskPool();

  // Adds the tasks and waits for them. The first exception cancels the others, and is thrown again once none runs.
  void run(std::span<const Task> tasks, const Cancellation& cancellation, const Supervision& supervision = {});

 private:
  struct Group;

  // These need the mutex.
  void make_ready(Group& group, std::size_t position);
  void finish(Group& group, std::size_t position);

  void work();

  std::size_t most_threads_;
  std::mutex mutex_;  // guards the rest, and the groups
  std::condition_variable changed_;
  // By negated critical path, then by the order of arrival.
  std::map<std::pair<double, std::uint64_t>, std::pair<Group*, std::size_t>> ready_;
  std::uint64_t arrivals_ = 0;
  std::size_t idle_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace fatwood
