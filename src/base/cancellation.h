#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <utility>

#include "base/error.h"

namespace fatwood {

// Lets one thread tell others to give up. Whoever waits looks at it at least once in `patience`.
class Cancellation {
 public:
  static constexpr std::chrono::milliseconds patience{20};

  Cancellation() = default;
  // One that is also cancelled whenever its parent is. The parent must outlive it.
  explicit Cancellation(const Cancellation* parent) : parent_(parent) {}

  // One that is also cancelled once the function, which may be empty, says so. Whoever waits calls it.
  explicit Cancellation(std::function<bool()> is_asked_for) : is_asked_for_(std::move(is_asked_for)) {}

  void cancel() { cancelled_ = true; }
  [[nodiscard]] bool cancelled() const {
    return cancelled_ || (parent_ != nullptr && parent_->cancelled()) || (is_asked_for_ && is_asked_for_());
  }
  void throw_if_cancelled() const {
    if (cancelled()) throw Error(ErrorKind::interrupted, "the build was interrupted");
  }

 private:
  const Cancellation* parent_ = nullptr;
  std::function<bool()> is_asked_for_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace fatwood
