#include "base/replace_folder.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>

#include "base/error.h"
#include "base/files.h"

namespace fatwood {

void replace_folder(const fs::path& draft, const fs::path& destination) {
  const auto exchange = [&] {
    return ::renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, destination.c_str(), RENAME_EXCHANGE) == 0;
  };
  // The last is for a destination that somebody else has made between the first two.
  if (exchange() || std::rename(draft.c_str(), destination.c_str()) == 0 || exchange()) return;

  const fs::path old = draft.parent_path() / unique_name();
  if (std::rename(destination.c_str(), old.c_str()) == 0 && std::rename(draft.c_str(), destination.c_str()) == 0)
    return;
  const int cause = errno;
  std::rename(old.c_str(), destination.c_str());
  throw_system_error(cause, "cannot replace " + destination.native());
}

}  // namespace fatwood
