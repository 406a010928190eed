#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "base/jobserver.h"
#include "base/machine.h"
#include "base/process.h"
#include "store/store.h"

namespace fatwood {

struct Cost {
  double urgency = 0;        // expected seconds from this job's start to the end of all that waits for it
  std::uint64_t memory = 0;  // expected peak, in bytes
};

// All that scheduling takes from the outside, so that tests can pretend it.
struct System {
  using Clock = std::chrono::steady_clock;

  Machine machine = Machine();
  std::function<ProcessResult(const Command&, const Cancellation&)> run = run_process;
  std::function<Clock::time_point()> now = Clock::now;
  std::shared_ptr<Jobserver> jobserver;  // may be null
};

// The jobs of one or more executors of a process, the most urgent first.
//
// Queues that use the same store on the same machine share it through job tokens, which are locks in the store. There
// are as many as cores, each stands for an equal part of the memory, and a job takes as many as its memory calls for.
// If that much is not free, as when training has most of it, the job takes them all.
class JobQueue {
 public:
  JobQueue(Store store, unsigned jobs, const System& system);

  [[nodiscard]] unsigned jobs() const { return jobs_; }
  [[nodiscard]] std::uint64_t token_memory() const { return token_memory_; }
  [[nodiscard]] std::size_t waiting() const;

  // How many jobs of this size could run at once, beside those of other processes.
  [[nodiscard]] unsigned room_for(std::uint64_t memory);

  // Waits for the job's turn, and returns its tokens. Throws Error(interrupted).
  [[nodiscard]] std::vector<FileLock> enter(const Cost& cost, const Cancellation& cancellation);
  void leave(std::size_t tokens);
  // From now on, enter throws.
  void close();

  // After a job was killed for memory: lets fewer run at once for a while, and returns how many.
  unsigned slow_down();
  void note_success();

 private:
  using Clock = System::Clock;

  [[nodiscard]] std::optional<std::vector<FileLock>> take_tokens(const Cost& cost, Clock::duration waited);
  [[nodiscard]] std::optional<FileLock> try_token(std::uint64_t number, Clock::duration waited) const;
  void release_gathered_tokens();
  void return_spare_slots() const;

  Store store_;
  const System& system_;
  std::string host_ = host_name();
  unsigned jobs_;
  unsigned token_count_;
  std::uint64_t token_memory_;

  mutable std::mutex mutex_;  // guards the rest
  std::condition_variable changed_;
  bool is_closed_ = false;
  unsigned limit_;
  unsigned running_ = 0;
  std::size_t held_tokens_ = 0;
  unsigned successes_ = 0;  // since the limit last changed
  // Small jobs would take each token as it comes free. So one executor at a time has the right to keep those that it
  // gets, by their numbers, until the first of its queue has enough.
  std::optional<FileLock> right_to_gather_;
  std::map<std::uint64_t, FileLock> gathered_;
  std::uint64_t arrivals_ = 0;
  std::set<std::pair<double, std::uint64_t>> queue_;  // negated urgency, then the order of arrival
};

}  // namespace fatwood
