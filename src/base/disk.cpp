#include "base/disk.h"

#include "base/system.h"

namespace fatwood {
namespace {

constexpr const char* lock_name = "in-use";

void remove_abandoned_areas(const fs::path& parent) {
  std::error_code ignored;
  for (fs::directory_iterator entry(parent, ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
    const fs::path& folder = entry->path();
    // In a folder such as /tmp, one that is not ours may be a trap that another user has set.
    if (!folder.filename().native().starts_with("fatwood-") || !is_own_folder(folder)) continue;
    // A lock is signed once it is held, so an unsigned one belongs to an area that is just being made.
    if (FileLock::holder(folder / lock_name).empty()) continue;
    auto lock = FileLock::try_acquire(folder / lock_name);
    if (!lock || !lock->excludes_others()) continue;
    if (on_windows) lock.reset();  // an open file cannot be removed there
    fs::remove_all(folder, ignored);
  }
}

}  // namespace

ScratchArea::ScratchArea(const fs::path& parent, Sweep sweep) : folder_(parent) {
  if (sweep == Sweep::yes) remove_abandoned_areas(parent);
  sign_of_life_ = FileLock::try_acquire(path() / lock_name);
}

}  // namespace fatwood
