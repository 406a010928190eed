#include "schedule/job_queue.h"

#include <algorithm>

namespace fatwood {

using namespace std::chrono_literals;

JobQueue::JobQueue(Store store, unsigned jobs, Machine machine)
    : store_(std::move(store)), machine_(std::move(machine)) {
  const unsigned cores = machine_.cores();
  jobs_ = limit_ = jobs == 0 ? cores : jobs;
  seat_count_ = std::max(cores, jobs_);
  seat_memory_ = std::max<std::uint64_t>(machine_.total_memory() / 5 * 4 / seat_count_, 1);
}

std::size_t JobQueue::waiting() const {
  const std::scoped_lock lock(mutex_);
  return queue_.size();
}

std::optional<std::vector<FileLock>> JobQueue::take_seats(const Demand& demand, Clock::duration waited) {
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

void JobQueue::release_gathered_seats() {
  gathered_.clear();
  right_to_gather_.reset();
}

// One greedy job must not slow all the rest of a long batch.
void JobQueue::note_success() {
  constexpr unsigned enough = 32;
  const std::scoped_lock lock(mutex_);
  if (limit_ == jobs_ || ++successes_ < enough) return;
  limit_ = std::min(2 * limit_, jobs_);
  successes_ = 0;
}

std::vector<FileLock> JobQueue::enter(const Demand& demand, const Cancellation& cancellation) {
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
  return std::move(*seats);
}

void JobQueue::leave() {
  const std::scoped_lock lock(mutex_);
  --running_;
  changed_.notify_all();
}

unsigned JobQueue::slow_down() {
  const std::scoped_lock lock(mutex_);
  successes_ = 0;
  return limit_ = std::clamp(running_ / 2, 1U, limit_);
}

}  // namespace fatwood
