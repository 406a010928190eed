#pragma once

#include <string>

#include "frontend/torch/call.h"
#include "plan/request.h"
#include "sdk/caller.h"

namespace fatwood {

// The request whose commands are those that torch would run. Starts no process and writes nothing.
// Throws Error(bad_value), Error(missing_file), NoToolkit or NoArchitecture.
[[nodiscard]] Request make_request(const TorchCall& call, const Caller& caller);

// Whether torch would translate the call's sources to HIP. make_request leaves that to hipify_request.
[[nodiscard]] bool needs_hipify(const TorchCall& call, const Caller& caller);

}  // namespace fatwood
