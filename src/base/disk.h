#pragma once

#include "base/file_lock.h"
#include "base/files.h"
#include "base/watchdog.h"

namespace fatwood {

// Sets the modification time to now, by the file system's own clock. Does nothing if that is not allowed.
void touch(const fs::path& path);

// Whether the file system that holds the path has no room for more.
[[nodiscard]] bool is_disk_full(const fs::path& path);

// The limit of `ulimit -f`, past which a write may end this process.
[[nodiscard]] std::uint64_t largest_file_size();

// False for a folder on a file system that is mounted with noexec.
[[nodiscard]] bool can_hold_programs(const fs::path& folder);

// A temporary folder that does not stay for ever if its owner is killed. A watchdog removes it then, and in case
// that is killed too, making one removes those beside it whose owners have died.
class ScratchArea {
 public:
  // Looking through a large folder takes time, so one that is made often leaves that to others.
  enum class Sweep : std::uint8_t { yes, no };

  explicit ScratchArea(const fs::path& parent, Sweep sweep = Sweep::yes);

  [[nodiscard]] const fs::path& path() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
  Watchdog watchdog_ = Watchdog::for_folder(folder_.path());
  std::optional<FileLock> sign_of_life_;
};

}  // namespace fatwood
