#pragma once

#include <string>

// The other headers of this folder are no part of the engine. They are compiled into the user's library, as this text.
namespace fatwood::runtime {

[[nodiscard]] std::string shards_source();
// It needs the macro FATWOOD_CUDA_MAJOR.
[[nodiscard]] std::string lazy_source();

}  // namespace fatwood::runtime
