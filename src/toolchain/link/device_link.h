#pragma once

#include <string>

#include "plan/request.h"

namespace fatwood {

// Whether nvcc has to join relocatable device code, as -rdc=true makes, into one more object before the host's link. A
// request that names its own linker leaves that to it.
[[nodiscard]] bool needs_device_link(const Request& request);

// nvcc's options for that step: those of the relocatable sources that bear on it, such as the architectures.
[[nodiscard]] Arguments device_link_flags(const Request& request);

// The archives and objects that the link flags name are read too, since they may hold device code.
[[nodiscard]] Arguments device_link_command(const Request& request, const Arguments& objects,
                                            const std::string& output);

}  // namespace fatwood
