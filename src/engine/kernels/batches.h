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

// Whether there is enough device code to share out.
[[nodiscard]] inline bool is_worth_splitting(std::size_t weight) { return weight >= 2 * batch_weight; }
[[nodiscard]] bool is_heavy(const DeviceCode& code);
inline constexpr std::string_view little_code = "there is little device code";

[[nodiscard]] double expected_seconds_of(const DeviceCode& code, const Batch& batch);
[[nodiscard]] std::uint64_t expected_memory_of_batch(const DeviceCode& code);

// Shares the kernels out evenly. `cores` could be had at once, and `share` of them are this code's due.
[[nodiscard]] std::vector<Batch> make_batches(const DeviceCode& code, std::span<const std::size_t> kernels,
                                              unsigned cores, double share);

// If any of the kernels has state, with all that have.
[[nodiscard]] Batch with_all_state(const DeviceCode& code, Batch batch);

[[nodiscard]] Selection selection_of(const DeviceCode& code, const Batch& batch);

}  // namespace fatwood
