#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "remote/blob_id.h"

namespace fatwood {

// A list of references as an ActionResult of Bazel's remote API, since bazel-remote accepts nothing else under /ac.
[[nodiscard]] std::string encode_action_result(std::span<const BlobId> files);
// Passes over the fields that servers add. Throws Error(damaged).
[[nodiscard]] std::vector<BlobId> decode_action_result(std::string_view bytes);

}  // namespace fatwood
