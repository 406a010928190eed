#pragma once

#include <algorithm>
#include <deque>
#include <mutex>

namespace fatwood {

// The shortest of the latest answers' times, which a busy client does not lengthen. For any number of threads.
class Latency {
 public:
  void add(double seconds) {
    const std::scoped_lock lock(mutex_);
    latest_.push_back(seconds);
    if (latest_.size() > window) latest_.pop_front();
  }

  // 0 before the first.
  [[nodiscard]] double seconds() const {
    const std::scoped_lock lock(mutex_);
    return latest_.empty() ? 0 : std::ranges::min(latest_);
  }

 private:
  static constexpr std::size_t window = 32;

  mutable std::mutex mutex_;
  std::deque<double> latest_;
};

}  // namespace fatwood
