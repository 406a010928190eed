// A lease is a lock file in the folder "leases". Its modification time is its start.
#include "store/lease.h"

#include <algorithm>
#include <chrono>

namespace fatwood {

Lease::Lease(const Store& store) {
  const fs::path folder = store.folder() / "leases";
  std::error_code ignored;
  if (!identify(folder) && store.prepare()) fs::create_directory(folder, ignored);
  // Someone who is pruning may take a new file for a dead process's.
  for (int tries = 0; !lock_ && tries < 3; ++tries) {
    path_ = folder / unique_name();
    lock_ = FileLock::try_acquire(path_);
  }
}

Lease::~Lease() {
  std::error_code ignored;
  if (!lock_ || !lock_->excludes_others()) fs::remove(path_, ignored);
}

std::optional<std::int64_t> Lease::oldest_start(const Store& store) {
  // Without working locks, only its age tells that a lease's holder has died.
  constexpr std::chrono::nanoseconds longest_unlocked = std::chrono::hours(12);
  std::optional<std::int64_t> oldest;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(store.folder() / "leases", ignored)) {
    const fs::path& path = entry.path();
    const auto identity = identify(path);
    if (!identity) continue;
    const auto lock = FileLock::try_acquire(path);
    if (lock && (lock->excludes_others() || now_ns() - identity->modified_ns > longest_unlocked.count())) {
      fs::remove(path, ignored);
    } else {
      oldest = std::min(oldest.value_or(identity->modified_ns), identity->modified_ns);
    }
  }
  return oldest;
}

}  // namespace fatwood
