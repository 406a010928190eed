#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "base/cancellation.h"

namespace fatwood {

// What builds have left to do, such as uploads, so that their caller need not wait for it. It has no thread, lock or
// connection of its own until it runs, so a fork may drop it.
class Chores {
 public:
  using Warnings = std::vector<std::string>;
  // One that only saves time heeds the cancellation.
  using Chore = std::function<Warnings(const Cancellation&)>;

  // It must refer to nothing of its build's.
  void add(Chore chore);
  void take_over(Chores& other);
  [[nodiscard]] bool empty() const;

  // Does all, side by side. `is_unwanted` may be empty, and is asked a few times a second on this thread.
  [[nodiscard]] Warnings run(const std::function<bool()>& is_unwanted = {});

 private:
  [[nodiscard]] std::vector<Chore> take();

  mutable std::mutex mutex_;
  std::vector<Chore> waiting_;
};

}  // namespace fatwood
