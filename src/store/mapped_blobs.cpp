#include "store/mapped_blobs.h"

#include "base/error.h"

namespace fatwood {

std::shared_ptr<const MappedFile> MappedBlobs::map(const Store& store, const Digest& blob) try {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const MappedFile> file = files_[blob].lock();
  if (!file) files_[blob] = file = std::make_shared<const MappedFile>(store.blob_path(blob));
  return file;
} catch (const Error&) {
  return nullptr;
}

}  // namespace fatwood
