#include "engine/report/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace fatwood {

Progress::Step::Step(Progress& progress, const std::string& name) : progress_(progress) {
  const std::scoped_lock lock(progress_.mutex_);
  position_ = progress_.steps_.insert(progress_.steps_.end(), name);
}

Progress::Step::~Step() {
  const std::scoped_lock lock(progress_.mutex_);
  progress_.steps_.erase(position_);
}

void Progress::add_file() {
  const std::scoped_lock lock(mutex_);
  ++files_;
}

void Progress::finish_file() {
  const std::scoped_lock lock(mutex_);
  ++finished_files_;
}

void Progress::add_kernels(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  kernels_ += count;
}

void Progress::finish_kernels(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  finished_kernels_ = std::min(finished_kernels_ + count, kernels_);
}

std::optional<std::string> Progress::line_if_due(double seconds) {
  constexpr double interval = 0.2;
  const std::scoped_lock lock(mutex_);
  if (seconds < due_) return std::nullopt;
  due_ = seconds + interval;
  std::map<std::string, int> counts;
  for (const std::string& name : steps_) ++counts[name];
  std::string line = fmt::format("{:.1f} s, {}/{} files", seconds, finished_files_, files_);
  if (kernels_ > 0) line += fmt::format(", {}/{} kernels", finished_kernels_, kernels_);
  const char* separator = ": ";
  for (const auto& [name, count] : counts) {
    line += separator + (count == 1 ? name : fmt::format("{} x {}", count, name));
    separator = ", ";
  }
  return counts.empty() && finished_files_ < files_ ? line + ": preparing" : line;
}

}  // namespace fatwood
