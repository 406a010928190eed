#pragma once

#include <stdexcept>
#include <vector>

#include "action/action_cache.h"
#include "engine/report/reports.h"
#include "plan/plan.h"
#include "preprocess/preprocess.h"

namespace fatwood {

// One source on its way through a build.
struct Unit {
  const Source& source;
  UnitReport& report;
  UnitPlan plan;
  std::vector<Preprocessed> views;  // in the plan's order
  Inputs plan_inputs;
  const std::string* text = nullptr;  // if it is not read from the source's path

  // Before a wait, as many units wait at a time.
  void release_pages() const {
    for (const Preprocessed& view : views) view.spliced.release_pages();
  }
};

// What a unit's source became.
struct Compiled {
  ActionResult result;  // its outputs are the objects
  bool ran = false;     // false if all came from the store
};

// The fast path cannot go on. The message is the reason.
class Fallback : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace fatwood
