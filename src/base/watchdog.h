#pragma once

#include <cstdint>
#include <utility>

#include "base/descriptor.h"
#include "base/path.h"

namespace fatwood {

// A small process that cleans up if this one ends, in whatever way, while the object lives. It waits for the end of a
// pipe, so it needs no signal handler here. There is none on Windows, or where /bin/sh is missing.
class Watchdog {
 public:
  // It leads a new process group, and kills that.
  [[nodiscard]] static Watchdog for_process_group();
  // It removes the folder.
  [[nodiscard]] static Watchdog for_folder(const fs::path& folder);

  Watchdog() = default;
  Watchdog(Watchdog&& other) noexcept : id_(std::exchange(other.id_, 0)), lifeline_(std::move(other.lifeline_)) {}
  Watchdog& operator=(Watchdog&&) = delete;
  ~Watchdog();

  // That of its process group too; 0 if there is none.
  [[nodiscard]] int id() const { return id_; }

 private:
  Watchdog(const char* script, const fs::path& argument);

  int id_ = 0;
  Descriptor lifeline_;
};

}  // namespace fatwood
