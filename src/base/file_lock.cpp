#include "base/file_lock.h"

#include "base/files.h"

namespace fatwood {

FileLock& FileLock::operator=(FileLock&& other) noexcept {
  std::swap(file_, other.file_);
  std::swap(path_, other.path_);
  return *this;
}

std::string FileLock::holder(const fs::path& path) {
  const std::string text = try_read_file(path).value_or("");
  return text.substr(0, text.find('\n'));
}

}  // namespace fatwood
