#include "plan/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/shell.h"

namespace fatwood {

std::string in_scratch(std::string_view file) { return fmt::format("{}/{}", scratch_mark, file); }

std::string describe(const UnitPlan& plan) {
  if (!plan.obstacle.empty()) return fmt::format("plain, as {}\n", plan.obstacle);
  std::string text;
  for (const View& view : plan.views) {
    text += fmt::format("{} -> {}: {} {} -E\n", view.name, view.file, join_shell_words(view.compiler),
                        join_shell_words(view.flags));
  }
  for (const Step& step : plan.steps) {
    text += fmt::format("{} <- {} -> {}: {}\n", step.name, join_shell_words(step.inputs),
                        join_shell_words(step.outputs), join_shell_words(step.arguments));
  }
  return text;
}

std::vector<std::vector<std::size_t>> prerequisites(const std::vector<Step>& steps) {
  std::vector<std::vector<std::size_t>> needs(steps.size());
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (std::size_t earlier = 0; earlier < step; ++earlier) {
      if (std::ranges::find_first_of(steps[step].inputs, steps[earlier].outputs) != steps[step].inputs.end()) {
        needs[step].push_back(earlier);
      }
    }
  }
  return needs;
}

}  // namespace fatwood
