#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>

namespace fatwood {

// The work that a build's files have yet to do, so that each can tell how many cores are worth its while. Any number
// of threads may use it.
class Backlog {
 public:
  // Without a weight, a file counts as the average one.
  void set(const void* file, std::optional<std::size_t> weight);
  void remove(const void* file);

  // Above 0, and at most 1.
  [[nodiscard]] double share_of(const void* file) const;

 private:
  mutable std::mutex mutex_;
  std::map<const void*, std::optional<std::size_t>> weights_;
};

}  // namespace fatwood
