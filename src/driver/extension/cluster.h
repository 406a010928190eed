#pragma once

#include <string>
#include <vector>

#include "driver/extension/extension.h"

// What the machines of a cluster need to build for each other. How they talk is not the engine's business.
namespace fatwood {

// The name and digest of each compiler, assembler and linker that the call would find.
[[nodiscard]] std::vector<std::string> describe_extension_compilers(const TorchCall& call, const Caller& caller,
                                                                    const BuildOptions& options);

// A bundle of what the store has for the call, which may be nothing.
[[nodiscard]] std::string export_extension(const TorchCall& call, const Caller& caller, const BuildOptions& options);
}  // namespace fatwood
