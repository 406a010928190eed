#pragma once

#include <string_view>

namespace fatwood::observer {

// The shared library that preload.cpp becomes. Empty on a system that cannot preload one.
[[nodiscard]] std::string_view library();

}  // namespace fatwood::observer
