#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "base/error.h"
#include "base/path.h"

namespace fatwood {

enum class Mode : std::uint8_t { cached, sliced, widened, plain };

[[nodiscard]] std::string_view name_of(Mode mode);

struct StepReport {
  std::string name;  // such as "preprocess host", "cicc compute_90" or "link"
  double start = 0;  // seconds since the build began
  double seconds = 0;
  std::uint64_t peak_memory = 0;  // bytes; 0 for work inside this process
  bool cached = false;
};

struct KernelReport {
  std::string symbol;
  double seconds = 0;  // its share of the steps that made it, by the size of its code, now or when they ran
  bool reused = false;
};

struct UnitReport {
  fs::path source;
  Mode mode = Mode::plain;
  Reason reason;              // why the mode is `widened` or `plain`
  Reason cause;               // why it was not `cached`, such as the input that changed
  std::string sliced_output;  // what a sliced step said when it failed
  std::string verdict;        // "same" or "different" if the code was compared with that of the whole text
  std::size_t tokens = 0;
  std::size_t kept_tokens = 0;
  std::vector<StepReport> steps;
  Reason why_unsplit;                 // why the kernels of a sliced CUDA file were compiled together
  std::vector<KernelReport> kernels;  // those that were compiled apart
  // The last object of a CUDA source, in the latest build that succeeded and in the one before.
  Digest device_object;
  Digest earlier_device_object;
};

}  // namespace fatwood
