#include "schedule/job_queue.h"

#include <algorithm>

namespace fatwood {

using namespace std::chrono_literals;

JobQueue::JobQueue(Store store, unsigned jobs, const System& system) : store_(std::move(store)), system_(system) {
  const unsigned cores = system_.machine.cores();
  jobs_ = limit_ = jobs == 0 ? cores : jobs;
  token_count_ = std::max(cores, jobs_);
  token_memory_ = std::max<std::uint64_t>(system_.machine.total_memory() / 5 * 4 / token_count_, 1);
}

std::size_t JobQueue::waiting() const {
  const std::scoped_lock lock(mutex_);
  return queue_.size();
}

std::optional<std::vector<FileLock>> JobQueue::take_tokens(const Cost& cost, Clock::duration waited) {
  const bool memory_is_free = cost.memory <= system_.machine.free_memory();
  if (running_ > 0 && !memory_is_free) return std::nullopt;

  const std::uint64_t wanted =
      memory_is_free ? std::min<std::uint64_t>(cost.memory / token_memory_ + 1, token_count_) : token_count_;
  if (wanted > 1 && !right_to_gather_) {
    right_to_gather_ = store_.try_lock(Hasher().add("gather seats").add(host_).finish(), waited);
  }
  for (std::uint64_t number = 0; number < token_count_ && gathered_.size() < wanted; ++number) {
    if (gathered_.contains(number)) continue;
    if (auto token = try_token(number, waited)) {
      gathered_.emplace(number, std::move(*token));
    }
  }
  // Those who have the tokens may hang, so a build that has nothing running does not wait for them for ever.
  const bool starved = running_ == 0 && waited > (memory_is_free ? 30s : 900s);
  if (gathered_.size() < wanted && !starved) {
    if (!right_to_gather_) gathered_.clear();
    return std::nullopt;
  }
  std::vector<FileLock> tokens;
  for (auto& [number, token] : gathered_) {
    if (tokens.size() < wanted) tokens.push_back(std::move(token));
  }
  release_gathered_tokens();
  return tokens;
}

std::optional<FileLock> JobQueue::try_token(std::uint64_t number, Clock::duration waited) const {
  return store_.try_lock(Hasher().add("seat").add(host_).add(number).finish(), waited);
}

unsigned JobQueue::room_for(std::uint64_t memory) {
  const std::scoped_lock lock(mutex_);
  std::uint64_t tokens = held_tokens_ + gathered_.size();
  for (std::uint64_t number = 0; number < token_count_; ++number) tokens += try_token(number, {}) ? 1 : 0;
  return std::clamp<std::uint64_t>(tokens / (memory / token_memory_ + 1), 1, limit_);
}

void JobQueue::release_gathered_tokens() {
  gathered_.clear();
  right_to_gather_.reset();
}

void JobQueue::return_spare_slots() const {
  if (system_.jobserver) system_.jobserver->keep_at_most(std::max(running_, 1U) - 1);
}

// One greedy job must not slow all the rest of a long batch.
void JobQueue::note_success() {
  constexpr unsigned enough = 32;
  const std::scoped_lock lock(mutex_);
  if (limit_ == jobs_ || ++successes_ < enough) return;
  limit_ = std::min(2 * limit_, jobs_);
  successes_ = 0;
}

std::vector<FileLock> JobQueue::enter(const Cost& cost, const Cancellation& cancellation) {
  const auto arrival = system_.now();
  std::unique_lock lock(mutex_);
  const auto place = queue_.emplace(-cost.urgency, arrivals_++).first;
  std::optional<std::vector<FileLock>> tokens;
  while (!is_closed_ && !cancellation.cancelled()) {
    if (place == queue_.begin() && running_ < limit_ &&
        (!system_.jobserver || system_.jobserver->borrow_up_to(running_))) {
      tokens = take_tokens(cost, system_.now() - arrival);
    }
    if (tokens) break;
    return_spare_slots();
    changed_.wait_for(lock, Cancellation::patience);
  }
  queue_.erase(place);
  if (queue_.empty()) release_gathered_tokens();
  changed_.notify_all();
  if (!tokens) throw Error(ErrorKind::interrupted, "the build was interrupted");
  ++running_;
  held_tokens_ += tokens->size();
  return std::move(*tokens);
}

void JobQueue::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

void JobQueue::leave(std::size_t tokens) {
  const std::scoped_lock lock(mutex_);
  held_tokens_ -= tokens;
  --running_;
  return_spare_slots();
  changed_.notify_all();
}

unsigned JobQueue::slow_down() {
  const std::scoped_lock lock(mutex_);
  successes_ = 0;
  return limit_ = std::clamp(running_ / 2, 1U, limit_);
}

}  // namespace fatwood
