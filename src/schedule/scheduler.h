#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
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

// Decides when each job may start: the most urgent first, and no more than the cores and the memory can bear.
//
// Schedulers that use the same store on the same machine share it through seats, which are locks in the store. There
// are as many as cores, each stands for an equal part of the memory, and a job takes as many as its memory calls for.
// If that much is not free, as when training has most of it, the job takes them all.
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

  [[nodiscard]] unsigned jobs() const { return jobs_; }
  [[nodiscard]] std::size_t waiting() const;

  // Waits for the job's turn. Throws Error(interrupted).
  [[nodiscard]] Slot admit(const Demand& demand, const Cancellation& cancellation);

  // Runs a process in its turn. If it is killed for memory, fewer jobs run at once for a while and it is tried again,
  // at last with the machine to itself.
  [[nodiscard]] ProcessResult run(const Command& command, Demand demand, const Cancellation& cancellation);

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::optional<std::vector<FileLock>> take_seats(const Demand& demand, Clock::duration waited);
  void release_gathered_seats();
  void note_success();

  Store store_;
  Machine machine_;
  std::string host_ = host_name();
  unsigned jobs_;
  unsigned seat_count_;
  std::uint64_t seat_memory_;

  mutable std::mutex mutex_;  // guards the rest
  std::condition_variable changed_;
  unsigned limit_;
  unsigned running_ = 0;
  unsigned successes_ = 0;  // since the limit last changed
  // Small jobs would take each seat as it comes free. So one scheduler at a time has the right to keep those that it
  // gets, by their numbers, until the first of its queue has enough.
  std::optional<FileLock> right_to_gather_;
  std::map<std::uint64_t, FileLock> gathered_;
  std::uint64_t arrivals_ = 0;
  std::set<std::pair<double, std::uint64_t>> queue_;  // negated urgency, then the order of arrival
};

// Whether a compiler, or a program that it started, died for want of memory.
[[nodiscard]] bool ran_out_of_memory(const ProcessResult& result);

}  // namespace fatwood
