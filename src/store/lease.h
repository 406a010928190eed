#pragma once

#include <cstdint>
#include <optional>

#include "store/store.h"

namespace fatwood {

// While a lease lasts, pruning spares every file that has been read or written since it began. Where the store cannot
// be written it is only a formality.
class Lease {
 public:
  explicit Lease(const Store& store);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  // When the oldest lease that still lasts began, as a file time. Clears away those of processes that have died.
  [[nodiscard]] static std::optional<std::int64_t> oldest_start(const Store& store);

 private:
  fs::path path_;
  std::optional<FileLock> lock_;
};

}  // namespace fatwood
