#pragma once

#include <cstddef>
#include <string_view>

#include "plan/plan.h"
#include "toolchain/nvcc/listing.h"
#include "toolchain/probe.h"

namespace fatwood {

// The source as nvcc is asked about it, so that one listing serves all sources with the same flags.
inline constexpr std::string_view listed_source = "/fatwood-source/unit.cu";

[[nodiscard]] bool is_relocatable(const Request& request, const Source& source);

// What tells the internal symbols of a source from those of others: an identifier that is the same from one edit to the
// next, wherever the tree is, and distinct among the sources of a link.
[[nodiscard]] std::string module_id(const Request& request, std::size_t position);

// Plans the request's source at a position. Throws Error(missing_tool).
[[nodiscard]] UnitPlan plan_cuda(const Request& request, std::size_t position, const Prober& prober);

// The views and steps of a listing, which was made with --keep in the scratch folder. Whatever is not understood rules
// out the steps.
[[nodiscard]] UnitPlan split_nvcc(const NvccListing& listing, const fs::path& source, const std::string& module_id);

// Whether the C text that fatbinary wrote declares the fat binary as the text that split_nvcc puts in its place does.
[[nodiscard]] bool is_usual_fatbin_wrapper(std::string_view text);

}  // namespace fatwood
