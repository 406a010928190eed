#pragma once

#include <cstddef>
#include <string_view>

#include "plan/plan.h"
#include "toolchain/nvcc_listing.h"
#include "toolchain/probe.h"

namespace fatwood {

// The source as nvcc is asked about it, so that one listing serves all sources with the same flags.
inline constexpr std::string_view listed_source = "/fatwood-source/unit.cu";

// Plans the request's source at a position. Throws Error(missing_tool).
[[nodiscard]] UnitPlan plan_cuda(const Request& request, std::size_t position, const Prober& prober);

// The views and steps of a listing, which was made with --keep in the scratch folder. Whatever is not understood is an
// obstacle. The module id tells this source's internal symbols from those of others, and is fit for an identifier.
[[nodiscard]] UnitPlan split_nvcc(const NvccListing& listing, const fs::path& source, const std::string& module_id);

// Whether the C text that fatbinary wrote declares the fat binary as the text that split_nvcc puts in its place does.
[[nodiscard]] bool is_usual_fatbin_wrapper(std::string_view text);

}  // namespace fatwood
