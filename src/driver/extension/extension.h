#pragma once

#include <string>
#include <vector>

#include "base/path.h"
#include "driver/building.h"
#include "driver/extension/registrations.h"
#include "engine/batch.h"
#include "engine/build.h"
#include "frontend/torch/call.h"
#include "frontend/torch/request.h"

namespace fatwood {

// A process cannot unload a library, so each different one that it loads under a name needs a module name of its own.
struct Version {
  std::string module_name;  // <name>, <name>_v1 and so on
  std::string digest;       // of the product
};

struct Extension {
  Version version;
  fs::path visible;   // what the caller is told: <build directory>/<module name>.so, or for a program `loadable`
  fs::path loadable;  // the same product, where no other build replaces it
  Registrations registrations;
};

// Returns the first of the `loaded` versions that is still what the call asks for, or else builds it as `unused_name`.
// Failures are reported too. Throws what make_request and build throw.
[[nodiscard]] Extension build_extension(const TorchCall& call, const Caller& caller, const BuildOptions& options,
                                        const std::vector<Version>& loaded, const std::string& unused_name);

// Does what build_extension does for a name that is not loaded, if that needs no compiler, and says whether it did.
[[nodiscard]] bool find_extension(const TorchCall& call, const Caller& caller, const BuildOptions& options);

struct BatchItem {
  TorchCall call;
  bool verbose = false;
};

// As run_batch. The caller's own callbacks may be called from any thread.
void build_batch(std::span<const BatchItem> items, const Caller& caller, const BuildOptions& options,
                 const BatchOptions& batch);

}  // namespace fatwood
