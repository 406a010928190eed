#include "engine/chores.h"

#include <utility>

#include "schedule/task_pool.h"

namespace fatwood {

void Chores::add(Chore chore) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(chore));
}

std::vector<Chores::Chore> Chores::take() {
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

Chores::Warnings Chores::run(const std::function<bool()>& is_unwanted) {
  constexpr std::size_t most_at_once = 3;  // a build's two headers, and its uploads
  constexpr int ticks_per_question = 10;
  Cancellation unwanted;
  Warnings all;
  std::vector<Task> tasks;
  for (auto& chore : take()) {
    tasks.push_back({[&, chore = std::move(chore)](const Cancellation&) {
      const Warnings warnings = chore(unwanted);
      const std::scoped_lock lock(mutex_);
      all.insert(all.end(), warnings.begin(), warnings.end());
    }});
  }
  int ticks = 0;
  const auto tick = [&] {
    if (is_unwanted && ticks++ % ticks_per_question == 0 && is_unwanted()) unwanted.cancel();
  };
  TaskPool(most_at_once).run(tasks, Cancellation(), {.tick = tick});
  return all;
}

}  // namespace fatwood
