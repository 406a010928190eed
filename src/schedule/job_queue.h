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

#include "schedule/scheduler.h"

namespace fatwood {

// The jobs of one or more schedulers of a process, the most urgent first.
//
// Queues that use the same store on the same machine share it through seats, which are locks in the store. There are as
// many as cores, each stands for an equal part of the memory, and a job takes as many as its memory calls for. If that
// much is not free, as when training has most of it, the job takes them all.
class JobQueue {
 public:
  JobQueue(Store store, unsigned jobs, Machine machine);

  [[nodiscard]] unsigned jobs() const { return jobs_; }
  [[nodiscard]] std::uint64_t seat_memory() const { return seat_memory_; }
  [[nodiscard]] std::size_t waiting() const;

  // Waits for the job's turn, and returns its seats. Throws Error(interrupted).
  [[nodiscard]] std::vector<FileLock> enter(const Demand& demand, const Cancellation& cancellation);
  void leave();

  // After a job was killed for memory: lets fewer run at once for a while, and returns how many.
  unsigned slow_down();
  void note_success();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::optional<std::vector<FileLock>> take_seats(const Demand& demand, Clock::duration waited);
  void release_gathered_seats();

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

}  // namespace fatwood
