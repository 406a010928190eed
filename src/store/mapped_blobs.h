#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "store/store.h"

namespace fatwood {

// Maps each large blob once for all the threads that use it at a time.
class MappedBlobs {
 public:
  // Of a blob that is known to be intact. Null if it has gone since.
  [[nodiscard]] std::shared_ptr<const MappedFile> map(const Store& store, const Digest& blob);

 private:
  std::mutex mutex_;
  std::map<Digest, std::weak_ptr<const MappedFile>> files_;
};

}  // namespace fatwood
