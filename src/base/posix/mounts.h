#pragma once

#include <cstdint>
#include <optional>

namespace fatwood {

// Numbers that tell one mounting of a file system from every other, also from that of another image at the same place.
class MountMarks {
 public:
  // For a file, as openat would find it, and its device. Zero where a server's clock sets the times.
  [[nodiscard]] std::uint64_t of(int folder, const char* path, std::uint64_t device);

 private:
  std::optional<std::uint64_t> last_device_;
  std::uint64_t last_mark_ = 0;
};

}  // namespace fatwood
