#include "schedule/executor.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.h"

namespace fatwood {

Executor::Slot::~Slot() {
  const std::size_t count = std::exchange(tokens_, {}).size();
  executor_.shared_->queue.leave(count);
  const std::scoped_lock lock(executor_.mutex_);
  if (--executor_.running_ == 0) executor_.busy_before_ += executor_.shared_->system.now() - executor_.busy_since_;
}

Executor::Executor(Store store, unsigned jobs, System system)
    : shared_(std::make_shared<Shared>(std::move(store), jobs, std::move(system))) {}

std::shared_ptr<Executor> Executor::make_sibling() const { return std::shared_ptr<Executor>(new Executor(shared_)); }

unsigned Executor::jobs() const { return shared_->queue.jobs(); }

std::size_t Executor::waiting() const { return shared_->queue.waiting(); }

double Executor::seconds_busy() const {
  const std::scoped_lock lock(mutex_);
  const Clock::duration current = running_ > 0 ? shared_->system.now() - busy_since_ : Clock::duration();
  return std::chrono::duration<double>(busy_before_ + current).count();
}

Executor::Slot Executor::admit(const Cost& cost, const Cancellation& cancellation) {
  std::vector<FileLock> tokens = shared_->queue.enter(cost, cancellation);
  const std::scoped_lock lock(mutex_);
  if (running_++ == 0) busy_since_ = shared_->system.now();
  return {*this, std::move(tokens)};
}

std::shared_ptr<void> Executor::take_heap_turn(const Cancellation& cancellation) {
  while (!shared_->heap_turns.try_acquire_for(Cancellation::patience)) cancellation.throw_if_cancelled();
  return {nullptr, [shared = shared_](void*) { shared->heap_turns.release(); }};
}

ProcessResult Executor::run(const Command& command, Cost cost, const Cancellation& cancellation) {
  for (bool last_try = false;;) {
    const Slot slot = admit(cost, cancellation);
    ProcessResult result = shared_->system.run(command, cancellation);
    if (result.ok()) shared_->queue.note_success();
    if (last_try || !ran_out_of_memory(result)) return result;
    last_try = shared_->queue.slow_down() == 1;
    cost.memory = last_try ? std::numeric_limits<std::uint64_t>::max() / 2
                           : 2 * std::max({cost.memory, result.peak_memory, shared_->queue.token_memory() / 2});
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
