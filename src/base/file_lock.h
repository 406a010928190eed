#pragma once

#include <optional>
#include <string>

#include "base/descriptor.h"
#include "base/path.h"

namespace fatwood {

// An advisory lock between threads and processes. The system releases it when its holder dies, however that happens.
// It may only save work, never guard correctness: where the file cannot be made or locked, everyone gets it.
class FileLock {
 public:
  FileLock() = default;
  FileLock(FileLock&& other) noexcept = default;
  FileLock& operator=(FileLock&& other) noexcept;
  ~FileLock();

  // Nothing if someone else has it. The file exists only while it is held, or after its holder was killed.
  [[nodiscard]] static std::optional<FileLock> try_acquire(const fs::path& path);

  // Who has the lock, such as "process 12 on node3"; empty if that is not known.
  [[nodiscard]] static std::string holder(const fs::path& path);
  // Whether it is a process of this machine that will not get on: one that is stopped, as by Ctrl-Z, or one that has
  // died and left the lock to a child that it forked.
  [[nodiscard]] static bool holder_is_stuck(const fs::path& path);

  // False where everyone gets the lock.
  [[nodiscard]] bool excludes_others() const { return static_cast<bool>(file_); }

 private:
  Descriptor file_;
  fs::path path_;
};

}  // namespace fatwood
