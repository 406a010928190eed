#pragma once

#include "slicer/index/index.h"

namespace fatwood::slicer {

// A compiler for CUDA or HIP checks all of the user's code in every view, also that which the view then throws away.
// That check can be left to another view where both read the code alike: it has the same tokens in both, and names
// nothing that only the other declares.
struct Agreement {
  bool on_host_code = true;  // the host's view finds every error that the device's would
  bool on_kernels = true;    // the device's view finds every error that the host's would
};

[[nodiscard]] Agreement agreement_between(const Index& host, const Index& device);

}  // namespace fatwood::slicer
