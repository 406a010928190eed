#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "engine/steps/steps.h"

namespace fatwood {

// The two compiles that FATWOOD_VERIFY compares. Neither takes anything from the store.

class DoesNotCompile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What makes the host's code comparable, after all other flags.
struct Handicap {
  bool folds_constants = false;  // for code that does not compile without optimisation, as some intrinsics do not
  bool ignores_exceptions = false;
};

struct Witness {
  std::map<std::string, std::string> code;  // by the name of the plan's step that makes the like, or of its cubin
  std::string output;
  std::string module_id;  // nvcc's, which is in the names of internal symbols
};

// Whether all that later steps do depends on this one's output.
[[nodiscard]] bool makes_code(const Step& step);

// Both throw DoesNotCompile.

// The user's command on the user's source.
[[nodiscard]] Witness compile_source(Session& session, const Unit& unit, const Handicap& handicap,
                                     const Cancellation& cancellation);

// The plan's steps on the slice that `product` has. `module_id` takes the place of ours, unless it is empty.
[[nodiscard]] Witness compile_slice(Session& session, const Unit& unit, const Workspace& product,
                                    const Handicap& handicap, const std::string& module_id,
                                    const Cancellation& cancellation);

}  // namespace fatwood
