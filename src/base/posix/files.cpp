#include "base/files.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <new>

#include "base/disk.h"
#include "base/posix/mounts.h"
#include "base/system.h"

namespace fatwood {
namespace {

// `prefix` is the path of the folder, with a slash at its end, unless that is the working directory.
std::optional<FileIdentity> identify_at(int folder, std::string_view prefix, const char* path, MountMarks& marks) {
  constexpr std::int64_t second_ns = 1'000'000'000;
  struct stat status {};
  if (::fstatat(folder, path, &status, 0) != 0) return std::nullopt;
  FileType type = FileType::other;
  if (S_ISREG(status.st_mode)) type = FileType::regular;
  if (S_ISDIR(status.st_mode)) type = FileType::directory;
  // The kernel's own fingerprints have fractions of a second. A whole one was likely written by the maker of an image,
  // who gives the same to every file of every release.
  const std::uint64_t mark = status.st_ctim.tv_nsec == 0 ? marks.of(prefix, path, status.st_dev) : 0;
  return FileIdentity{.inode = status.st_ino ^ mark,
                      .size = static_cast<std::uint64_t>(status.st_size),
                      .modified_ns = status.st_mtim.tv_sec * second_ns + status.st_mtim.tv_nsec,
                      .changed_ns = status.st_ctim.tv_sec * second_ns + status.st_ctim.tv_nsec,
                      .type = type};
}

}  // namespace

std::optional<FileIdentity> identify(const char* path) {
  MountMarks marks;
  return identify_at(AT_FDCWD, "", path, marks);
}

std::vector<std::optional<FileIdentity>> identify_in(const std::string& folder, std::span<const char* const> names) {
  std::vector<std::optional<FileIdentity>> identities;
  identities.reserve(names.size());
  const Descriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const std::string prefix = folder + '/';
  MountMarks marks;
  for (const char* name : names) {
    // A folder that cannot be listed may still be passed through.
    identities.push_back(opened ? identify_at(opened.number(), prefix, name, marks) : identify(prefix + name));
  }
  return identities;
}

bool can_write(const fs::path& path) { return ::access(path.c_str(), W_OK) == 0; }

bool can_execute(const fs::path& path) {
  const auto identity = identify(path);
  return identity && identity->type == FileType::regular && ::access(path.c_str(), X_OK) == 0;
}

fs::path home_folder() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> texts{};
  ::getpwuid_r(::getuid(), &entry, texts.data(), texts.size(), &found);
  return found == nullptr ? "/" : found->pw_dir;
}

void touch(const fs::path& path) { ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

std::uint64_t largest_file_size() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

bool can_hold_programs(const fs::path& folder) {
  struct statvfs status {};
  return ::statvfs(folder.c_str(), &status) == 0 && (status.f_flag & ST_NOEXEC) == 0;
}

bool is_disk_full(const fs::path& path) {
  struct statvfs status {};
  if (::statvfs(path.c_str(), &status) != 0) return false;
  // Some file systems give no sizes at all.
  return status.f_blocks > 0 && (::geteuid() == 0 ? status.f_bfree : status.f_bavail) == 0;
}

bool is_own_folder(const fs::path& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid();
}

bool rename_over(const fs::path& from, const fs::path& to) { return ::rename(from.c_str(), to.c_str()) == 0; }

bool make_one_folder(const fs::path& folder, bool only_for_user) {
  return ::mkdir(folder.c_str(), only_for_user ? 0700 : 0777) == 0;
}

void* map_file(const Descriptor& file, std::size_t size) {
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file.number(), 0);
  return address == MAP_FAILED ? nullptr : address;
}

void* map_memory(std::size_t size, Pages pages) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (pages == Pages::at_once ? MAP_POPULATE : 0);
  void* address = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (address == MAP_FAILED) throw std::bad_alloc();
  return address;
}

void unmap(void* address, std::size_t size) { ::munmap(address, size); }

std::size_t page_size() { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

bool map_file_over(void* address, const Descriptor& file, std::size_t size) {
  return ::mmap(address, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, file.number(), 0) != MAP_FAILED;
}

void release_file_pages(void* address, std::size_t size) { ::madvise(address, size, MADV_DONTNEED); }

}  // namespace fatwood
