#include "engine/report/journal.h"

#include <utility>

namespace fatwood {

double Journal::seconds(std::chrono::steady_clock::time_point until) const {
  return std::chrono::duration<double>(until - began_).count();
}

void Journal::log(std::string_view text) {
  if (!options_.log || text.empty()) return;
  const std::scoped_lock lock(mutex_);
  lines_.append(text).append(text.ends_with('\n') ? "" : "\n");
}

void Journal::notice(std::string text) {
  const std::scoped_lock lock(mutex_);
  notices_.push_back(std::move(text));
}

void Journal::add_step(std::vector<StepReport>& steps, StepReport step) {
  const std::scoped_lock lock(mutex_);
  steps.push_back(std::move(step));
}

void Journal::add_cached_step(std::vector<StepReport>& steps, std::string name) {
  add_step(steps, {.name = std::move(name), .start = seconds(), .cached = true});
}

void Journal::count_hit(const Store& store, std::span<const Digest> outputs, double seconds) {
  Usage hit{.hits = 1, .seconds_saved = seconds};
  for (const Digest& output : outputs)
    hit.bytes_served += identify(store.blob_path(output)).value_or(FileIdentity()).size;
  const std::scoped_lock lock(mutex_);
  usage_ += hit;
}

void Journal::count_miss() {
  const std::scoped_lock lock(mutex_);
  ++usage_.misses;
}

void Journal::save_usage(const Store& store) {
  const std::scoped_lock lock(mutex_);
  add_usage(store, {{store_tier, std::exchange(usage_, {})}});
}

void Journal::deliver() {
  std::unique_lock lock(mutex_);
  const std::string lines = std::exchange(lines_, {});
  const std::vector<std::string> notices = std::exchange(notices_, {});
  lock.unlock();
  if (!lines.empty()) options_.log(lines);
  for (const std::string& text : notices) {
    if (options_.notice) options_.notice(text);
  }
}

}  // namespace fatwood
