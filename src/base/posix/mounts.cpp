#include "base/posix/mounts.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/files.h"
#include "base/machine.h"

namespace fatwood {
namespace {

// NFS, Lustre, GPFS, BeeGFS, Ceph, PanFS, AFS, CIFS and SMB2. Some keep only whole seconds, but true ones.
constexpr auto network_types = std::to_array<std::uint32_t>(
    {0x6969, 0x0bd00bd0, 0x47504653, 0x19830326, 0x00c36400, 0xaad7aaea, 0x5346414f, 0xff534d42, 0xfe534d42});
// overlayfs and FUSE, behind which there may be an image.
constexpr auto layered_types = std::to_array<std::uint32_t>({0x794c7630, 0x65735546});

// Since Linux 6.8. Older headers have no names for it.
std::optional<std::uint64_t> unique_mount_number(const std::string& path) {
  constexpr unsigned unique_mount_id = 0x4000;
  constexpr std::size_t offset = 0x90;
  struct statx status {};
  if (::statx(AT_FDCWD, path.c_str(), 0, unique_mount_id, &status) != 0) return std::nullopt;
  if ((status.stx_mask & unique_mount_id) == 0) return std::nullopt;
  std::uint64_t number = 0;
  std::memcpy(&number, reinterpret_cast<const char*>(&status) + offset, sizeof number);
  return number;
}

std::uint64_t mark_of(const std::string& path, std::uint64_t device) {
  static const std::string boot = try_read_file("/proc/sys/kernel/random/boot_id").value_or(this_process());
  struct statfs status {};
  const bool known = ::statfs(path.c_str(), &status) == 0;
  const auto is_among = [&](const auto& types) {
    return std::ranges::count(types, static_cast<std::uint32_t>(status.f_type)) > 0;
  };
  if (is_among(network_types)) return 0;
  Hasher hasher;
  hasher.add(boot).add(device).add(
      std::string_view(reinterpret_cast<const char*>(&status.f_fsid), sizeof status.f_fsid));
  // A disk that can be written is the same until the next start, in whatever namespace it is mounted.
  constexpr unsigned loop_devices = 7;
  if (!known || (status.f_flags & ST_RDONLY) != 0 || is_among(layered_types) || major(device) == loop_devices) {
    // The next image may get the same device. If mountings cannot be told apart, each process reads for itself.
    const auto number = unique_mount_number(path);
    hasher.add(number ? std::to_string(*number) : this_process());
  }
  return hasher.finish().low;
}

}  // namespace

std::uint64_t MountMarks::of(std::string_view folder, const char* name, std::uint64_t device) {
  if (last_device_ != device) last_mark_ = mark_of(std::string(folder) + name, device);
  last_device_ = device;
  return last_mark_;
}

}  // namespace fatwood
