#include "plan/plan.h"

#include <algorithm>

namespace fatwood {

std::string in_scratch(std::string_view file) { return std::string(scratch_mark).append("/").append(file); }

std::vector<Step> steps_of(const UnitPlan& plan, std::initializer_list<Role> roles) {
  std::vector<Step> steps;
  std::ranges::copy_if(plan.steps, std::back_inserter(steps),
                       [&](const Step& step) { return std::ranges::count(roles, step.role) > 0; });
  return steps;
}

std::size_t view_of(const Step& step, const UnitPlan& plan) {
  const auto is_read = [&](const View& view) { return step.inputs.back().ends_with(view.file); };
  return std::ranges::find_if(plan.views, is_read) - plan.views.begin();
}

std::vector<std::vector<std::size_t>> prerequisites(const std::vector<Step>& steps) {
  std::vector<std::vector<std::size_t>> needs(steps.size());
  std::map<std::string_view, std::size_t> makers;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (const std::string& input : steps[step].inputs) {
      if (const auto maker = makers.find(input); maker != makers.end()) needs[step].push_back(maker->second);
    }
    std::ranges::sort(needs[step]);
    needs[step].erase(std::ranges::unique(needs[step]).begin(), needs[step].end());
    for (const std::string& output : steps[step].outputs) makers[output] = step;
  }
  return needs;
}

}  // namespace fatwood
