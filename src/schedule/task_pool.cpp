#include "schedule/task_pool.h"

#include <algorithm>
#include <exception>
#include <system_error>

#include "base/system.h"

namespace fatwood {

// The tasks of one call of run.
struct TaskPool::Group {
  Group(std::span<const Task> tasks, const Cancellation& parent, const Supervision& supervision)
      : tasks(tasks), supervision(supervision), cancellation(&parent), left(tasks.size()) {
    for (std::size_t position = 0; position < tasks.size(); ++position) {
      for (const std::size_t need : tasks[position].needs) followers.at(need).push_back(position);
      unmet[position] = tasks[position].needs.size();
    }
  }

  // Runs the action without the lock, and keeps the group's first exception.
  void guarded(std::unique_lock<std::mutex>& lock, const std::function<void()>& action) {
    lock.unlock();
    try {
      action();
      lock.lock();
    } catch (const std::exception&) {
      lock.lock();
      if (!failure) failure = std::current_exception();
      cancellation.cancel();
      if (supervision.cancel_on_failure != nullptr) supervision.cancel_on_failure->cancel();
    }
  }

  std::span<const Task> tasks;
  const Supervision& supervision;
  Cancellation cancellation;
  std::vector<double> paths = critical_paths(tasks);
  std::vector<std::vector<std::size_t>> followers{tasks.size()};
  std::vector<std::size_t> unmet = std::vector<std::size_t>(tasks.size());
  std::size_t left;
  std::size_t running = 0;
  std::exception_ptr failure;
  std::condition_variable settled;
};

std::vector<double> critical_paths(std::span<const Task> tasks) {
  std::vector<double> paths(tasks.size());
  for (std::size_t position = tasks.size(); position-- > 0;) {
    paths[position] += tasks[position].seconds;
    for (const std::size_t need : tasks[position].needs) paths.at(need) = std::max(paths[need], paths[position]);
  }
  return paths;
}

TaskPool::~TaskPool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void TaskPool::make_ready(Group& group, std::size_t position) {
  if (ready_.size() >= idle_ && threads_.size() < most_threads_) {
    try {
      threads_.emplace_back([this] { work(); });
      ++idle_;
    } catch (const std::system_error&) {
      // One thread is enough to get on.
      if (threads_.empty()) throw;
    }
  }
  ready_.emplace(std::pair(-group.paths[position], arrivals_++), std::pair(&group, position));
  changed_.notify_one();
}

void TaskPool::finish(Group& group, std::size_t position) {
  if (group.cancellation.cancelled() || --group.left == 0) return group.settled.notify_one();
  for (const std::size_t follower : group.followers[position]) {
    if (--group.unmet[follower] == 0) make_ready(group, follower);
  }
}

void TaskPool::work() {
  for (std::unique_lock lock(mutex_);;) {
    const auto is_wanted = [&] { return closing_ || !ready_.empty(); };
    if (!changed_.wait_for(lock, Cancellation::patience, is_wanted)) {
      lock.unlock();
      trim_threads_heap();
      lock.lock();
      changed_.wait(lock, is_wanted);
    }
    if (closing_) return;
    const std::pair<Group*, std::size_t> next = ready_.extract(ready_.begin()).mapped();
    Group& group = *next.first;
    if (group.cancellation.cancelled()) continue;
    --idle_;
    ++group.running;
    group.guarded(lock, [&] { group.tasks[next.second].work(group.cancellation); });
    --group.running;
    ++idle_;
    finish(group, next.second);
  }
}

void TaskPool::run(std::span<const Task> tasks, const Cancellation& cancellation, const Supervision& supervision) {
  Group group(tasks, cancellation, supervision);
  if (supervision.tick) supervision.tick();
  std::unique_lock lock(mutex_);
  for (std::size_t position = 0; position < tasks.size(); ++position) {
    if (group.unmet[position] == 0) make_ready(group, position);
  }
  const auto is_over = [&] { return group.left == 0 || (group.running == 0 && group.cancellation.cancelled()); };
  while (!group.settled.wait_for(lock, Cancellation::patience, is_over)) {
    if (supervision.tick) group.guarded(lock, supervision.tick);
  }
  if (group.left > 0) std::erase_if(ready_, [&](const auto& entry) { return entry.second.first == &group; });
  if (group.failure) std::rethrow_exception(group.failure);
  if (group.left > 0) cancellation.throw_if_cancelled();
}

}  // namespace fatwood
