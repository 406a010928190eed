#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace fatwood {

// What builds have left to do, such as uploads, so that their caller need not wait for it. It has no thread, lock or
// connection of its own until it runs, so a fork may drop it.
class Chores {
 public:
  using Warnings = std::vector<std::string>;

  // It must refer to nothing of its build's.
  void add(std::function<Warnings()> chore);
  void take_over(Chores& other);
  [[nodiscard]] bool empty() const;

  // Does all, side by side.
  [[nodiscard]] Warnings run();

 private:
  [[nodiscard]] std::vector<std::function<Warnings()>> take();

  mutable std::mutex mutex_;
  std::vector<std::function<Warnings()>> waiting_;
};

}  // namespace fatwood
