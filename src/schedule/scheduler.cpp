#include "schedule/scheduler.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.h"

namespace fatwood {

using namespace std::chrono_literals;

Scheduler::Slot::~Slot() {
  seats_.clear();
  const std::scoped_lock lock(scheduler_.mutex_);
  --scheduler_.running_;
  scheduler_.changed_.notify_all();
}

Scheduler::Scheduler(Store store, unsigned jobs, Machine machine)
    : store_(std::move(store)), machine_(std::move(machine)) {
  const unsigned cores = machine_.cores();
  jobs_ = limit_ = jobs == 0 ? cores : jobs;
  seat_count_ = std::max(cores, jobs_);
  seat_memory_ = std::max<std::uint64_t>(machine_.total_memory() / 5 * 4 / seat_count_, 1);
}

std::size_t Scheduler::waiting() const {
  const std::scoped_lock lock(mutex_);
  return queue_.size();
}

std::optional<std::vector<FileLock>> Scheduler::take_seats(const Demand& demand, Clock::duration waited) {
  const bool memory_is_free = demand.memory <= machine_.free_memory();
  if (running_ > 0 && !memory_is_free) return std::nullopt;

  const std::uint64_t wanted =
      memory_is_free ? std::min<std::uint64_t>(demand.memory / seat_memory_ + 1, seat_count_) : seat_count_;
  if (wanted > 1 && !right_to_gather_) {
    right_to_gather_ = store_.try_lock(Hasher().add("gather seats").add(host_).finish(), waited);
  }
  for (std::uint64_t number = 0; number < seat_count_ && gathered_.size() < wanted; ++number) {
    if (gathered_.contains(number)) continue;
    if (auto seat = store_.try_lock(Hasher().add("seat").add(host_).add(number).finish(), waited)) {
      gathered_.emplace(number, std::move(*seat));
    }
  }
  // Those who have the seats may hang, so a build that has nothing running does not wait for them for ever.
  const bool starved = running_ == 0 && waited > (memory_is_free ? 30s : 900s);
  if (gathered_.size() < wanted && !starved) {
    if (!right_to_gather_) gathered_.clear();
    return std::nullopt;
  }
  std::vector<FileLock> seats;
  for (auto& [number, seat] : gathered_) {
    if (seats.size() < wanted) seats.push_back(std::move(seat));
  }
  release_gathered_seats();
  return seats;
}

void Scheduler::release_gathered_seats() {
  gathered_.clear();
  right_to_gather_.reset();
}

// One greedy job must not slow all the rest of a long batch.
void Scheduler::note_success() {
  constexpr unsigned enough = 32;
  if (limit_ == jobs_ || ++successes_ < enough) return;
  limit_ = std::min(2 * limit_, jobs_);
  successes_ = 0;
}

Scheduler::Slot Scheduler::admit(const Demand& demand, const Cancellation& cancellation) {
  const auto arrival = Clock::now();
  std::unique_lock lock(mutex_);
  const auto place = queue_.emplace(-demand.urgency, arrivals_++).first;
  std::optional<std::vector<FileLock>> seats;
  while (!cancellation.cancelled()) {
    if (place == queue_.begin() && running_ < limit_) seats = take_seats(demand, Clock::now() - arrival);
    if (seats) break;
    changed_.wait_for(lock, Cancellation::patience);
  }
  queue_.erase(place);
  if (queue_.empty()) release_gathered_seats();
  changed_.notify_all();
  if (!seats) throw Error(ErrorKind::interrupted, "the build was interrupted");
  ++running_;
  return {*this, std::move(*seats)};
}

ProcessResult Scheduler::run(const Command& command, Demand demand, const Cancellation& cancellation) {
  for (bool last_try = false;;) {
    const Slot slot = admit(demand, cancellation);
    ProcessResult result = run_process(command, cancellation);
    const std::scoped_lock lock(mutex_);
    if (result.ok()) note_success();
    if (last_try || !ran_out_of_memory(result)) return result;
    successes_ = 0;
    limit_ = std::clamp(running_ / 2, 1U, limit_);
    last_try = limit_ == 1;
    demand.memory = last_try ? std::numeric_limits<std::uint64_t>::max() / 2
                             : 2 * std::max({demand.memory, result.peak_memory, seat_memory_ / 2});
  }
}

bool ran_out_of_memory(const ProcessResult& result) {
  constexpr int killed = 128 + 9;
  constexpr std::array<std::string_view, 9> signs = {
      "Killed signal terminated program",   // GCC
      "virtual memory exhausted",           // GCC
      ": out of memory allocating",         // GCC
      "unable to execute command: Killed",  // Clang
      "LLVM ERROR: out of memory",          // Clang and cicc
      "atastrophic error: out of memory",   // cudafe++ and cicc
      "died due to signal 9",               // nvcc
      "Memory allocation failure",          // ptxas
      "terminated with signal 9",           // collect2
  };
  const auto shown = [&](std::string_view sign) { return contains(result.standard_error, sign); };
  return result.status == killed || (!result.ok() && std::ranges::any_of(signs, shown));
}

}  // namespace fatwood
