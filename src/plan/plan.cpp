#include "plan/plan.h"

#include <algorithm>

namespace fatwood {

std::string in_scratch(std::string_view file) { return std::string(scratch_mark).append("/").append(file); }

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
