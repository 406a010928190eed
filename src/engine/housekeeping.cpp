#include "engine/housekeeping.h"

#include <cerrno>
#include <system_error>

#include "base/system.h"
#include "base/text.h"
#include "engine/share/shared_build.h"

namespace fatwood {

Pruning trim_store(const Store& store, std::uint64_t limit, std::uint64_t target) {
  Pruning result = prune(store, limit, target, shared_build_records);
  const Amount builds = remove_shared_builds_without_products(Store(store.root()));
  result.removed = {result.removed.files + builds.files, result.removed.bytes + builds.bytes};
  result.left = {result.left.files - std::min(result.left.files, builds.files),
                 result.left.bytes - std::min(result.left.bytes, builds.bytes)};
  return result;
}

void keep_within_limit(const Store& store, std::uint64_t limit) {
  if (!needs_pruning(store, limit) || !store.is_writable()) return;
  // Well below the limit, so that the next build need not do it again.
  if (const auto lock = store.try_lock(digest_of("pruning"))) trim_store(store, limit, limit / 5 * 4);
}

bool make_room_after(const Error& error, const Store& store) {
  const auto says = [&](int number) { return contains(error.what(), std::generic_category().message(number)); };
  if (error.kind() != ErrorKind::system || !contains(error.what(), store.folder().native())) return false;
  if (!says(ENOSPC) && !says(quota_error_number())) return false;
  std::uint64_t size = 0;
  for (const auto& [group, amount] : measure(store)) size += amount.bytes;
  trim_store(store, 0, size / 2);
  return true;
}

}  // namespace fatwood
