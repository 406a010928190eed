#pragma once

#include <string>

#include "frontend/torch_request.h"

namespace fatwood::frontend {

// What a ROCm torch adds to every compile, of C++ too.
[[nodiscard]] Arguments common_hip_flags(const TorchInstall& torch);

// All of hipcc's flags, in torch's order. Throws Error(bad_value) or NoArchitecture.
[[nodiscard]] Arguments hipcc_flags(const TorchCall& call, const Arguments& common, const std::string& standard_flag,
                                    const Caller& caller);

}  // namespace fatwood::frontend
