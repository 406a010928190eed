#pragma once

#include <string>

#include "base/shell.h"
#include "plan/plan.h"

namespace fatwood {

// The plan's commands as a shell would run them.
inline std::string describe(const UnitPlan& plan) {
  std::string text;
  for (const View& view : plan.views)
    text += join_shell_words(view.compiler) + ' ' + join_shell_words(view.flags) + '\n';
  for (const Step& step : plan.steps) text += join_shell_words(step.arguments) + '\n';
  return text;
}

}  // namespace fatwood
