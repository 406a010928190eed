#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"
#include "toolchain/probe.h"

namespace fatwood {

// What the compiler is asked about in place of the source and the working directory, so that one listing serves all
// sources with the same flags.
inline constexpr std::string_view listed_hip_source = "/dev/null";
inline constexpr std::string_view listed_directory = "/fatwood-directory";

// What the host's object holds where its fat binary belongs, until the two are joined.
inline constexpr std::string_view fat_binary_placeholder = "fatwood puts the fat binary here";

// What Clang's driver prints for -###.
struct ClangListing {
  std::vector<Arguments> commands;
  std::string remarks;  // its warnings
  bool failed = false;
};

[[nodiscard]] ClangListing parse_clang_listing(std::string_view text);

// What the steps must know of the source that a listing is applied to.
struct HipUnit {
  fs::path source;
  fs::path working_directory;
  std::string id;  // takes the place of the driver's -cuid, unless empty
};

// The views and steps of a listing. Whatever is not understood rules out the steps.
[[nodiscard]] UnitPlan split_hip(const ClangListing& listing, const HipUnit& unit);

// Whether it is a device's compile whose machine code is made only when it is linked.
[[nodiscard]] bool makes_bitcode(const Step& step);

// The source's flags, with those that hipcc takes from its command and from the environment.
[[nodiscard]] Arguments all_hip_flags(const Request& request, const Source& source);

// Plans the request's source at a position. Throws Error(missing_tool).
[[nodiscard]] UnitPlan plan_hip(const Request& request, std::size_t position, const Prober& prober);

}  // namespace fatwood
