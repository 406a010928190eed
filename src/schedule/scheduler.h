#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "base/machine.h"
#include "base/process.h"
#include "store/store.h"

namespace fatwood {

struct Demand {
  double urgency = 0;        // expected seconds from this job's start to the end of all that waits for it
  std::uint64_t memory = 0;  // expected peak, in bytes
};

class JobQueue;

// Decides when each of a build's jobs may start: the most urgent first, and no more than the cores and the memory can
// bear, counting those of other builds and processes.
class Scheduler {
 public:
  // The right to run one job, until it is destroyed.
  class Slot {
   public:
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

   private:
    friend class Scheduler;
    Slot(Scheduler& scheduler, std::vector<FileLock> seats) : scheduler_(scheduler), seats_(std::move(seats)) {}

    Scheduler& scheduler_;
    std::vector<FileLock> seats_;
  };

  // `jobs` is 0 for one per core.
  Scheduler(Store store, unsigned jobs, Machine machine = Machine());

  explicit Scheduler(std::shared_ptr<JobQueue> queue) : queue_(std::move(queue)) {}
  // One for another build, whose jobs wait in the same queue and count towards the same limit.
  [[nodiscard]] std::shared_ptr<Scheduler> make_sibling() const { return std::make_shared<Scheduler>(queue_); }

  [[nodiscard]] unsigned jobs() const;
  [[nodiscard]] std::size_t waiting() const;
  // For how long it has had a job running.
  [[nodiscard]] double seconds_busy() const;

  // Waits for the job's turn. Throws Error(interrupted).
  [[nodiscard]] Slot admit(const Demand& demand, const Cancellation& cancellation);

  // Runs a process in its turn. If it is killed for memory, fewer jobs run at once for a while and it is tried again,
  // at last with the machine to itself.
  [[nodiscard]] ProcessResult run(const Command& command, Demand demand, const Cancellation& cancellation);

 private:
  using Clock = std::chrono::steady_clock;

  std::shared_ptr<JobQueue> queue_;

  mutable std::mutex mutex_;  // guards the rest
  unsigned running_ = 0;
  Clock::time_point busy_since_;
  Clock::duration busy_before_{};
};

// Whether a compiler, or a program that it started, died for want of memory.
[[nodiscard]] bool ran_out_of_memory(const ProcessResult& result);

}  // namespace fatwood
