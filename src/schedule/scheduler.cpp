#include "schedule/scheduler.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.h"
#include "schedule/job_queue.h"

namespace fatwood {

Scheduler::Slot::~Slot() {
  seats_.clear();
  scheduler_.queue_->leave();
  const std::scoped_lock lock(scheduler_.mutex_);
  if (--scheduler_.running_ == 0) scheduler_.busy_before_ += Clock::now() - scheduler_.busy_since_;
}

Scheduler::Scheduler(Store store, unsigned jobs, Machine machine)
    : queue_(std::make_shared<JobQueue>(std::move(store), jobs, std::move(machine))) {}

unsigned Scheduler::jobs() const { return queue_->jobs(); }

std::size_t Scheduler::waiting() const { return queue_->waiting(); }

double Scheduler::seconds_busy() const {
  const std::scoped_lock lock(mutex_);
  const Clock::duration current = running_ > 0 ? Clock::now() - busy_since_ : Clock::duration();
  return std::chrono::duration<double>(busy_before_ + current).count();
}

Scheduler::Slot Scheduler::admit(const Demand& demand, const Cancellation& cancellation) {
  std::vector<FileLock> seats = queue_->enter(demand, cancellation);
  const std::scoped_lock lock(mutex_);
  if (running_++ == 0) busy_since_ = Clock::now();
  return {*this, std::move(seats)};
}

ProcessResult Scheduler::run(const Command& command, Demand demand, const Cancellation& cancellation) {
  for (bool last_try = false;;) {
    const Slot slot = admit(demand, cancellation);
    ProcessResult result = run_process(command, cancellation);
    if (result.ok()) queue_->note_success();
    if (last_try || !ran_out_of_memory(result)) return result;
    last_try = queue_->slow_down() == 1;
    demand.memory = last_try ? std::numeric_limits<std::uint64_t>::max() / 2
                             : 2 * std::max({demand.memory, result.peak_memory, queue_->seat_memory() / 2});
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
