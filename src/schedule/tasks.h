#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "base/cancellation.h"

namespace fatwood {

struct Task {
  std::function<void(const Cancellation&)> work;
  std::vector<std::size_t> needs;  // positions of earlier tasks that must end first
};

struct TaskOptions {
  std::size_t most_at_once = std::numeric_limits<std::size_t>::max();  // earlier tasks go first
  std::function<void()> tick;  // called on the caller's thread, at least once in Cancellation::patience; may throw
  Cancellation* cancel_on_failure = nullptr;  // for waits that cannot be given a task's own cancellation
};

// Runs each task on a thread of its own as soon as those it needs have ended. A task may run tasks in turn, which is
// how a build's graph grows. Threads mostly wait, for a process or for the Scheduler, which alone limits the load.
// The first exception cancels the other tasks, and is thrown again once none runs.
void run_tasks(std::span<const Task> tasks, const Cancellation& cancellation, const TaskOptions& options = {});

}  // namespace fatwood
