#pragma once

#include <atomic>
#include <chrono>

#include "base/error.h"

namespace fatwood {

// Lets one thread tell others to give up. Whoever waits looks at it at least once in `patience`.
class Cancellation {
 public:
  static constexpr std::chrono::milliseconds patience{20};

  void cancel() { cancelled_ = true; }
  [[nodiscard]] bool cancelled() const { return cancelled_; }
  void throw_if_cancelled() const {
    if (cancelled_) throw Error(ErrorKind::interrupted, "the build was interrupted");
  }

 private:
  std::atomic<bool> cancelled_ = false;
};

}  // namespace fatwood
