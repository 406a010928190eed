#pragma once

#include <cstdint>

namespace fatwood::slicer {

// A set of a library's inline functions that is compiled once and linked.
enum class CoreKind : std::uint8_t {
  none,
  pybind11,  // those that every module calls, which are most of its code
  torch,     // what its factories call to make a tensor ready for autograd, which is half of a small file's compile
};

}  // namespace fatwood::slicer
