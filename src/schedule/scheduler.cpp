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

std::optional<std::vector<FileLock>> Scheduler::take_seats(const Demand& demand, Clock::duration waited) const {
  const bool memory_is_free = demand.memory <= machine_.free_memory();
  if (running_ > 0 && !memory_is_free) return std::nullopt;

  const std::uint64_t wanted = std::min<std::uint64_t>(demand.memory / seat_memory_ + 1, seat_count_);
  std::vector<FileLock> seats;
  for (std::uint64_t number = 0; number < seat_count_ && seats.size() < wanted; ++number) {
    if (auto seat = store_.try_lock(Hasher().add("seat").add(host_).add(number).finish())) {
      seats.push_back(std::move(*seat));
    }
  }
  // A stopped process keeps its seats, so a build that has nothing running does not wait for them for ever.
  const bool starved = running_ == 0 && waited > (memory_is_free ? 20s : 120s);
  if (seats.size() < wanted && !starved) return std::nullopt;
  return seats;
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
  changed_.notify_all();
  if (!seats) throw Error(ErrorKind::interrupted, "the build was interrupted");
  ++running_;
  return {*this, std::move(*seats)};
}

ProcessResult Scheduler::run(const Command& command, Demand demand, const Cancellation& cancellation) {
  for (bool last_try = false;;) {
    const Slot slot = admit(demand, cancellation);
    ProcessResult result = run_process(command, cancellation);
    if (last_try || !ran_out_of_memory(result)) return result;
    const std::scoped_lock lock(mutex_);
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
