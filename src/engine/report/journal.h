#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "base/files.h"
#include "engine/options.h"
#include "engine/report/reports.h"
#include "store/usage.h"

namespace fatwood {

// Collects what a build's threads have to tell, for the caller's thread to pass on.
class Journal {
 public:
  explicit Journal(const BuildOptions& options) : options_(options) {}

  // Since the build began.
  [[nodiscard]] double seconds(std::chrono::steady_clock::time_point until = std::chrono::steady_clock::now()) const;
  [[nodiscard]] std::int64_t began_ns() const { return began_ns_; }

  void log(std::string_view text);
  void notice(std::string text);
  void add_step(std::vector<StepReport>& steps, StepReport step);
  void add_cached_step(std::vector<StepReport>& steps, std::string name);
  // What the store had, or lacked.
  void count_hit(const Store& store, std::span<const Digest> outputs, double seconds);
  void count_miss();
  void save_usage(const Store& store);

  // For the caller's thread.
  void deliver();

 private:
  const BuildOptions& options_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::int64_t began_ns_ = now_ns();
  std::mutex mutex_;
  std::string lines_;
  std::vector<std::string> notices_;
  Usage usage_;
};

}  // namespace fatwood
