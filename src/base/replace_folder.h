#pragma once

#include "base/path.h"

namespace fatwood {

// Puts a folder in the place of whatever is at `destination`, and leaves that beside the draft's old place, for the
// caller to remove. Readers see one or the other; only a file system that cannot exchange names, as NFS and Windows
// cannot, shows neither for a moment. Throws Error(system), with the destination as it was.
void replace_folder(const fs::path& draft, const fs::path& destination);

}  // namespace fatwood
