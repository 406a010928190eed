#pragma once

#include <stdexcept>

namespace fatwood::slicer {

// The text is past a limit, or has a shape that the slicer does not follow. Compile it whole.
class CannotSlice : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace fatwood::slicer
