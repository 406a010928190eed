#pragma once

#include <string>

#include "frontend/caller.h"
#include "frontend/torch/call.h"
#include "plan/request.h"

namespace fatwood::frontend {

// The request whose commands are those that torch would run. Starts no process and writes nothing.
// Throws Error(bad_value), Error(missing_file), NoToolkit or NoArchitecture.
[[nodiscard]] Request make_request(const TorchCall& call, const Caller& caller);

// Whether torch would translate the call's sources to HIP. make_request leaves that to hipify_request.
[[nodiscard]] bool needs_hipify(const TorchCall& call, const Caller& caller);

// Changes TORCH_EXTENSION_NAME in a result of make_request.
void rename_module(Request& request, const std::string& name);

}  // namespace fatwood::frontend
