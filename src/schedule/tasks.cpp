#include "schedule/tasks.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

namespace fatwood {
namespace {

class Graph {
 public:
  Graph(std::span<const Task> tasks, const Cancellation& parent, const TaskOptions& options)
      : tasks_(tasks),
        options_(options),
        cancellation_(&parent),
        followers_(tasks.size()),
        unmet_(tasks.size()),
        threads_(tasks.size()) {
    for (std::size_t index = 0; index < tasks.size(); ++index) {
      for (const std::size_t need : tasks[index].needs) followers_.at(need).push_back(index);
      unmet_[index] = tasks[index].needs.size();
      if (unmet_[index] == 0) ready_.insert(index);
    }
  }

  void run() {
    do {
      guarded([&] {
        if (options_.tick) options_.tick();
        start_ready();
      });
      collect_ended();
    } while (running_ > 0 || (!ready_.empty() && !cancellation_.cancelled()));
    if (failure_) std::rethrow_exception(failure_);
    if (!ready_.empty()) cancellation_.throw_if_cancelled();
  }

 private:
  void guarded(const std::function<void()>& action) {
    try {
      action();
    } catch (const std::exception&) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      cancellation_.cancel();
      if (options_.cancel_on_failure != nullptr) options_.cancel_on_failure->cancel();
    }
  }

  void start_ready() {
    while (!ready_.empty() && running_ < options_.most_at_once && !cancellation_.cancelled()) {
      const std::size_t index = ready_.extract(ready_.begin()).value();
      threads_[index] = std::jthread([this, index] {
        guarded([&] { tasks_[index].work(cancellation_); });
        const std::scoped_lock lock(mutex_);
        ended_.push_back(index);
        changed_.notify_one();
      });
      ++running_;
    }
  }

  void collect_ended() {
    if (running_ == 0) return;
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, Cancellation::patience, [&] { return !ended_.empty(); });
    const std::vector<std::size_t> ended = std::exchange(ended_, {});
    lock.unlock();
    for (const std::size_t index : ended) {
      threads_[index].join();
      --running_;
      for (const std::size_t follower : followers_[index]) {
        if (--unmet_[follower] == 0) ready_.insert(follower);
      }
    }
  }

  std::span<const Task> tasks_;
  const TaskOptions& options_;
  Cancellation cancellation_;
  std::vector<std::vector<std::size_t>> followers_;
  std::vector<std::size_t> unmet_;
  std::set<std::size_t> ready_;
  std::size_t running_ = 0;

  std::mutex mutex_;  // guards the next two
  std::vector<std::size_t> ended_;
  std::exception_ptr failure_;
  std::condition_variable changed_;

  std::vector<std::jthread> threads_;  // last, so that they end before what they use is destroyed
};

}  // namespace

void run_tasks(std::span<const Task> tasks, const Cancellation& cancellation, const TaskOptions& options) {
  Graph(tasks, cancellation, options).run();
}

}  // namespace fatwood
