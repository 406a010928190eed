#include "base/disk.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace fatwood {
namespace {

constexpr const char* lock_name = "in-use";

// In a folder such as /tmp, anything else may be a trap that another user has set.
bool is_our_folder(const fs::path& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid();
}

void remove_abandoned_areas(const fs::path& parent) {
  std::error_code ignored;
  for (fs::directory_iterator entry(parent, ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
    const fs::path& folder = entry->path();
    if (!folder.filename().native().starts_with("fatwood-") || !is_our_folder(folder)) continue;
    // A lock is signed once it is held, so an unsigned one belongs to an area that is just being made.
    if (FileLock::holder(folder / lock_name).empty()) continue;
    if (const auto lock = FileLock::try_acquire(folder / lock_name); lock && lock->excludes_others()) {
      fs::remove_all(folder, ignored);
    }
  }
}

}  // namespace

void touch(const fs::path& path) { ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

bool is_disk_full(const fs::path& path) {
  struct statvfs status {};
  if (::statvfs(path.c_str(), &status) != 0) return false;
  // Some file systems give no sizes at all.
  return status.f_blocks > 0 && (::geteuid() == 0 ? status.f_bfree : status.f_bavail) == 0;
}

ScratchArea::ScratchArea(const fs::path& parent) : folder_(parent) {
  remove_abandoned_areas(parent);
  sign_of_life_ = FileLock::try_acquire(path() / lock_name);
}

}  // namespace fatwood
