#pragma once

#include <atomic>
#include <chrono>

#include "base/error.h"

namespace fatwood {

// Lets one thread tell others to give up. Whoever waits looks at it at least once in `patience`.
class Cancellation {
 public:
  static constexpr std::chrono::milliseconds patience{20};

  Cancellation() = default;
  // One that is also cancelled whenever its parent is. The parent must outlive it.
  explicit Cancellation(const Cancellation* parent) : parent_(parent) {}

  void cancel() { cancelled_ = true; }
  [[nodiscard]] bool cancelled() const { return cancelled_ || (parent_ != nullptr && parent_->cancelled()); }
  void throw_if_cancelled() const {
    if (cancelled()) throw Error(ErrorKind::interrupted, "the build was interrupted");
  }

 private:
  const Cancellation* parent_ = nullptr;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace fatwood
