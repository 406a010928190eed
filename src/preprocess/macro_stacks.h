#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>

#include "preprocess/resume.h"

namespace fatwood::preprocess {

// The push_macro and pop_macro pragmas of a run, which its output does not show, as far as they can be worked out.
struct MacroStacks {
  // Every push of these names is popped again, and it is certain which of their pragmas ran.
  std::set<std::string, std::less<>> followed;
  // Those pragmas, as lines and in order, by the event that each comes before.
  std::multimap<std::size_t, std::string> pragmas;
};

// `unknown` has names that something other than the run's headers may have pushed.
[[nodiscard]] MacroStacks follow_macro_stacks(const Resumed& run, const Prefix& prefix, std::set<std::string> unknown);

}  // namespace fatwood::preprocess
