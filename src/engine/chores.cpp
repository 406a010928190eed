#include "engine/chores.h"

#include <utility>

#include "schedule/task_pool.h"

namespace fatwood {

void Chores::add(std::function<Warnings()> chore) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(chore));
}

std::vector<std::function<Chores::Warnings()>> Chores::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(waiting_, {});
}

void Chores::take_over(Chores& other) {
  for (auto& chore : other.take()) add(std::move(chore));
}

bool Chores::empty() const {
  const std::scoped_lock lock(mutex_);
  return waiting_.empty();
}

Chores::Warnings Chores::run() {
  constexpr std::size_t most_at_once = 3;  // a build's two headers, and its uploads
  Warnings all;
  std::vector<Task> tasks;
  for (auto& chore : take()) {
    tasks.push_back({[this, &all, chore = std::move(chore)](const Cancellation&) {
      const Warnings warnings = chore();
      const std::scoped_lock lock(mutex_);
      all.insert(all.end(), warnings.begin(), warnings.end());
    }});
  }
  TaskPool(most_at_once).run(tasks, Cancellation());
  return all;
}

}  // namespace fatwood
