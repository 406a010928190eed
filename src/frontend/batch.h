#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <span>

#include "frontend/extension.h"

namespace fatwood::frontend {

struct BatchItem {
  TorchCall call;
  bool verbose = false;
};

class TimedOut : public Error {
 public:
  explicit TimedOut(double seconds);
};

struct BatchOptions {
  // For each item. Only the time in which it has a job running counts, so one that hangs cannot make others late.
  std::optional<double> seconds_each;
  // Called on the caller's thread as each item ends, with null or with what build_extension threw.
  std::function<void(std::size_t position, const std::exception_ptr& failure)> ended;
};

// Builds the items under one scheduler, and only a few more at once than there are cores. The caller's own callbacks
// may be called from any thread. Throws only Error(interrupted).
void build_batch(std::span<const BatchItem> items, const Caller& caller, const BuildOptions& options,
                 const BatchOptions& batch);

}  // namespace fatwood::frontend
