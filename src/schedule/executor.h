#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <semaphore>
#include <utility>
#include <vector>

#include "schedule/job_queue.h"
#include "schedule/task_pool.h"

namespace fatwood {

// Runs a build's graph. Its tools start the most urgent first, and no more at once than the cores and the memory can
// bear, counting those of other builds and processes. The number of threads goes by the cores alone.
class Executor {
 public:
  // The right to run one job, until it is destroyed.
  class Slot {
   public:
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

   private:
    friend class Executor;
    Slot(Executor& executor, std::vector<FileLock> tokens) : executor_(executor), tokens_(std::move(tokens)) {}

    Executor& executor_;
    std::vector<FileLock> tokens_;
  };

  // `jobs` is 0 for one per core.
  Executor(Store store, unsigned jobs, System system = {});

  // One for another build, which adds to the same graph and counts towards the same limits.
  [[nodiscard]] std::shared_ptr<Executor> make_sibling() const;

  // For tasks that work on a whole file, and add its steps as they learn of them. Each holds the file's text in memory,
  // so only a few more are begun than can run.
  [[nodiscard]] TaskPool& files() const { return shared_->files; }
  // For tasks that add no others. Many wait for their turn or for an equal one, so there are several to a core.
  [[nodiscard]] TaskPool& steps() const { return shared_->steps; }

  [[nodiscard]] unsigned jobs() const;
  [[nodiscard]] std::size_t waiting() const;
  // How many jobs of this size could run at once, beside those of other processes.
  [[nodiscard]] unsigned room_for(std::uint64_t memory) const { return shared_->queue.room_for(memory); }
  // For how long it has had a job running.
  [[nodiscard]] double seconds_busy() const;

  // Admits no further job, here or in a sibling.
  void close() const { shared_->queue.close(); }

  // Waits for the job's turn. Throws Error(interrupted).
  [[nodiscard]] Slot admit(const Cost& cost, const Cancellation& cancellation);

  // Waits for the right to take much of this process's memory, which lasts as long as the result. A third of the jobs
  // can have it. Throws Error(interrupted).
  [[nodiscard]] std::shared_ptr<void> take_heap_turn(const Cancellation& cancellation);

  // Runs a process in its turn. If it is killed for memory, fewer jobs run at once for a while and it is tried again,
  // at last with the machine to itself.
  [[nodiscard]] ProcessResult run(const Command& command, Cost cost, const Cancellation& cancellation);

 private:
  using Clock = System::Clock;

  struct Shared {
    Shared(Store store, unsigned jobs, System outside)
        : system(std::move(outside)), queue(std::move(store), jobs, system) {}

    System system;
    JobQueue queue;
    TaskPool steps{4 * queue.jobs()};
    TaskPool files{queue.jobs() + 2};
    std::counting_semaphore<> heap_turns{queue.jobs() / 3 + 1};
  };

  explicit Executor(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

  std::shared_ptr<Shared> shared_;

  mutable std::mutex mutex_;  // guards the rest
  unsigned running_ = 0;
  Clock::time_point busy_since_;
  Clock::duration busy_before_{};
};

// Whether a compiler, or a program that it started, died for want of memory.
[[nodiscard]] bool ran_out_of_memory(const ProcessResult& result);

}  // namespace fatwood
