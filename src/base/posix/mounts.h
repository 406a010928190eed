#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fatwood {

// Numbers that tell one mounting of a file system from every other, also from that of another image at the same place.
class MountMarks {
 public:
  // For a file on a device. Zero where a server's clock sets the times.
  [[nodiscard]] std::uint64_t of(std::string_view folder, const char* name, std::uint64_t device);

 private:
  std::optional<std::uint64_t> last_device_;
  std::uint64_t last_mark_ = 0;
};

}  // namespace fatwood
