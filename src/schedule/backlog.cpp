#include "schedule/backlog.h"

namespace fatwood {

void Backlog::set(const void* file, std::optional<std::size_t> weight) {
  const std::scoped_lock lock(mutex_);
  weights_[file] = weight;
}

void Backlog::remove(const void* file) {
  const std::scoped_lock lock(mutex_);
  weights_.erase(file);
}

double Backlog::share_of(const void* file) const {
  const std::scoped_lock lock(mutex_);
  double own = 0;
  double sum = 0;
  double weighed = 0;
  for (const auto& [other, weight] : weights_) {
    if (!weight) continue;
    sum += static_cast<double>(*weight);
    ++weighed;
    if (other == file) own = static_cast<double>(*weight);
  }
  return own == 0 ? 1 : own / sum * weighed / static_cast<double>(weights_.size());
}

}  // namespace fatwood
