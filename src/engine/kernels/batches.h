#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/kernels/device_code.h"

namespace fatwood {

// Kernels that one run of cicc compiles, by their positions.
using Batch = std::vector<std::size_t>;

// Less than this takes cicc about as long as the headers do, which every batch has to read.
inline constexpr std::size_t batch_weight = 3000;

// Shares the kernels out evenly. The number of cores has no say, so that every machine runs the same commands.
[[nodiscard]] std::vector<Batch> make_batches(const DeviceCode& code, std::span<const std::size_t> kernels);

[[nodiscard]] Selection selection_of(const DeviceCode& code, const Batch& batch);

}  // namespace fatwood
