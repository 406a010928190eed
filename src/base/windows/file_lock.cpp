#include "base/file_lock.h"

#include <fmt/format.h>

#include <cerrno>

#include "base/machine.h"
#include "base/windows/api.h"

namespace fatwood {

FileLock::~FileLock() {
  if (!file_) return;
  file_.close();
  DeleteFileW(system_name(path_).c_str());  // fails if the next holder has it already
}

// To hold the lock is to have the file open, and to let others only read it.
std::optional<FileLock> FileLock::try_acquire(const fs::path& path) {
  FileLock lock;
  lock.file_ = to_descriptor(open_handle(path, GENERIC_WRITE, FILE_SHARE_READ, OPEN_ALWAYS));
  if (!lock.file_) return errno == EBUSY ? std::nullopt : std::optional(FileLock());
  lock.path_ = path;
  static_cast<void>(lock.file_.write_some(fmt::format("process {} on {}\n", GetCurrentProcessId(), host_name())));
  return lock;
}

// There is no Ctrl-Z, and no child inherits the file.
bool FileLock::holder_is_stuck(const fs::path& /*path*/) { return false; }

}  // namespace fatwood
