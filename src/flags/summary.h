#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/path.h"
#include "flags/parser.h"

namespace fatwood {

// What a list of flags means for the way a source is built.
struct FlagSummary {
  Reason why_plain;     // names the first flag that rules out the fast path; empty if none does
  Arguments compiling;  // the flags that still have a meaning once the source is preprocessed
  bool positions_matter = false;
  bool optimises_at_link = false;
  bool makes_only_object = true;      // and warnings, for certain
  bool hides_preprocessing = false;   // a run with -E might not tell what the compiler reads
  bool has_side_outputs = false;      // as coverage has
  bool writes_beside_object = false;  // or may, or reads a profile there: the object's name and folder matter
};

// For GCC and Clang. A flag that the table lacks rules out the fast path.
[[nodiscard]] FlagSummary classify_host_flags(std::span<const std::string> flags, bool allows_lto = false);

// For hipcc, and for Clang on HIP.
[[nodiscard]] FlagSummary classify_hip_flags(std::span<const std::string> flags);

// For nvcc, which itself says what its flags do. This finds those whose effect its list of steps does not show.
[[nodiscard]] FlagSummary classify_nvcc_flags(std::span<const std::string> flags);

// For the source's compiler, with the flags that stand in its command.
[[nodiscard]] FlagSummary classify_flags(const Request& request, const Source& source);

// Whether a flag of a compile or of the link is known to ask for a file besides the output.
[[nodiscard]] bool asks_for_side_outputs(const Request& request);

// The flags and the response files that they name, as one text.
[[nodiscard]] std::string with_response_text(std::span<const std::string> flags, const fs::path& working_directory);

// Files that flags name and that no list of dependencies will: response files, plugins, profiles, linker scripts.
[[nodiscard]] std::vector<fs::path> files_named_by(std::span<const std::string> flags,
                                                   const fs::path& working_directory);

[[nodiscard]] bool optimises(std::span<const std::string> flags);

}  // namespace fatwood
