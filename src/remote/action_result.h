#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "remote/blob_id.h"

namespace fatwood {

// bazel-remote accepts nothing under /ac but an ActionResult of Bazel's remote API. The readers pass over the fields
// that servers add, and throw Error(damaged).
[[nodiscard]] std::string action_result_with_output(std::string_view output);
[[nodiscard]] std::string_view output_of_action_result(std::string_view bytes);
// As lists of version 1 have them.
[[nodiscard]] std::vector<BlobId> files_of_action_result(std::string_view bytes);

}  // namespace fatwood
