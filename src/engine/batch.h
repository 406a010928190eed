#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <span>

#include "base/error.h"
#include "engine/build.h"

namespace fatwood {

// An item of any kind: it builds with the options that it is given, on a thread of its own.
struct BatchJob {
  std::function<void(const BuildOptions&)> work;
  bool verbose = false;
};

class TimedOut : public Error {
 public:
  explicit TimedOut(double seconds);
};

struct BatchOptions {
  // For each item. Only the time in which it has a job running counts, so one that hangs cannot make others late.
  std::optional<double> seconds_each;
  // Called on the caller's thread as each item ends, with null or with what it threw. If this throws, the
  // other items are stopped.
  std::function<void(std::size_t position, const std::exception_ptr& failure)> ended;
};

// Runs the jobs under one executor, and only a few more at once than there are cores. Throws only Error(interrupted),
// or what `ended` threw.
void run_batch(std::span<const BatchJob> jobs, const BuildOptions& options, const BatchOptions& batch);

}  // namespace fatwood
