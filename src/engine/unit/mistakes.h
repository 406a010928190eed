#pragma once

#include <optional>
#include <string_view>

#include "engine/steps/diagnostics.h"
#include "slicer/complaint.h"

namespace fatwood {

// What the errors in a compiler's output for a slice turn on. Nothing if the first may not be the user's: if it is a
// warning that counts as an error, concerns linkage, which stripping changes, or stands in a library's text that the
// user's did not instantiate.
[[nodiscard]] std::optional<slicer::Complaint> read_complaint(std::string_view output, const IsLibrary& is_library);

}  // namespace fatwood
