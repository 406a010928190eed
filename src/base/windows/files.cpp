#include "base/files.h"

#include <cerrno>
#include <new>
#include <thread>

#include "base/disk.h"
#include "base/error.h"
#include "base/process.h"
#include "base/replace_folder.h"
#include "base/system.h"
#include "base/text.h"
#include "base/windows/api.h"

namespace fatwood {
namespace {

// Folders open only with this flag.
Handle open_any(const fs::path& path, DWORD access) {
  return open_handle(path, access, share_all, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

std::int64_t since_1970_ns(const LARGE_INTEGER& time) {
  constexpr std::int64_t ticks_from_1601 = 116'444'736'000'000'000;
  return time.QuadPart == 0 ? 0 : 100 * (time.QuadPart - ticks_from_1601);
}

// A virus scanner or an indexer may hold a new file for a moment.
bool move_patiently(const fs::path& from, const fs::path& to, DWORD flags) {
  for (std::chrono::milliseconds pause(1);; pause *= 4) {
    if (MoveFileExW(system_name(from).c_str(), system_name(to).c_str(), flags) || fail_with_errno()) return true;
    if ((errno != EACCES && errno != EBUSY) || pause.count() > 100) return false;
    std::this_thread::sleep_for(pause);
  }
}

// What is open or loaded cannot be replaced, but can be renamed.
bool move_with_old_aside(const fs::path& from, const fs::path& to, const fs::path& aside) {
  if (!move_patiently(to, aside, 0) && errno != ENOENT) return false;
  if (move_patiently(from, to, 0)) return true;
  const int cause = errno;
  move_patiently(aside, to, 0);
  errno = cause;
  return false;
}

}  // namespace

std::optional<FileIdentity> identify(const char* path) {
  const Handle file = open_any(path, FILE_READ_ATTRIBUTES);
  if (!file) return std::nullopt;
  BY_HANDLE_FILE_INFORMATION about{};
  FILE_BASIC_INFO times{};
  if (GetFileType(file.get()) != FILE_TYPE_DISK || !GetFileInformationByHandle(file.get(), &about) ||
      !GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times)) {
    return FileIdentity{.type = FileType::other};
  }
  const std::int64_t modified_ns = since_1970_ns(times.LastWriteTime);
  // FAT keeps no time of change.
  return FileIdentity{
      .inode = std::uint64_t{about.nFileIndexHigh} << 32 | about.nFileIndexLow,
      .size = std::uint64_t{about.nFileSizeHigh} << 32 | about.nFileSizeLow,
      .modified_ns = modified_ns,
      .changed_ns = times.ChangeTime.QuadPart == 0 ? modified_ns : since_1970_ns(times.ChangeTime),
      .type = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FileType::directory : FileType::regular};
}

std::vector<std::optional<FileIdentity>> identify_in(const std::string& folder, std::span<const char* const> names) {
  std::vector<std::optional<FileIdentity>> identities;
  for (const char* name : names) identities.push_back(identify((folder + '/' + name).c_str()));
  return identities;
}

// For a folder, this is the right to add a file.
bool can_write(const fs::path& path) { return open_any(path, FILE_WRITE_DATA) != nullptr; }

// No batch file counts, as cmd would read its arguments as commands.
bool can_execute(const fs::path& path) {
  const auto identity = identify(path);
  return identity && identity->type == FileType::regular && lower_case(path.native()).ends_with(program_suffix);
}

fs::path home_folder() { return variable(current_environment(), "USERPROFILE"); }

void touch(const fs::path& path) {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  if (const Handle file = open_any(path, FILE_WRITE_ATTRIBUTES)) SetFileTime(file.get(), nullptr, nullptr, &now);
}

std::uint64_t largest_file_size() { return UINT64_MAX; }

bool can_hold_programs(const fs::path& /*folder*/) { return true; }

bool is_disk_full(const fs::path& path) {
  ULARGE_INTEGER available{};
  return GetDiskFreeSpaceExW(system_name(path).c_str(), &available, nullptr, nullptr) && available.QuadPart == 0;
}

// Each user has a temporary folder to themselves.
bool is_own_folder(const fs::path& path) {
  const DWORD attributes = GetFileAttributesW(system_name(path).c_str());
  return (attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT)) == FILE_ATTRIBUTE_DIRECTORY;
}

bool rename_over(const fs::path& from, const fs::path& to) {
  if (move_patiently(from, to, MOVEFILE_REPLACE_EXISTING)) return true;
  const int cause = errno;
  const bool is_in_use = (cause == EACCES || cause == EBUSY) && !is_own_folder(to);
  errno = cause;
  const fs::path aside = to.parent_path() / (".fatwood-" + unique_name());
  if (!is_in_use || !move_with_old_aside(from, to, aside)) return false;
  DeleteFileW(system_name(aside).c_str());
  return true;
}

void replace_folder(const fs::path& draft, const fs::path& destination) {
  if (move_with_old_aside(draft, destination, draft.parent_path() / unique_name())) return;
  const int cause = errno;
  throw_system_error(cause, "cannot replace " + destination.native() + " (has a program loaded its library?)");
}

// A new folder inherits its parent's rights, and the user's cache folder is private.
bool make_one_folder(const fs::path& folder, bool /*only_for_user*/) {
  if (CreateDirectoryW(system_name(folder).c_str(), nullptr) || fail_with_errno()) return true;
  if (errno == EACCES) errno = identify(folder) ? EEXIST : EACCES;  // as for a drive's root
  return false;
}

void* map_file(const Descriptor& file, std::size_t size) {
  const Handle mapping = own(CreateFileMappingW(handle_of(file), nullptr, PAGE_READONLY, 0, 0, nullptr));
  void* address = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, size) : nullptr;
  if (address == nullptr) fail_with_errno();
  return address;
}

void* map_memory(std::size_t size, Pages /*pages*/) {
  const Handle mapping = own(CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE,
                                                static_cast<DWORD>(size >> 32U), static_cast<DWORD>(size), nullptr));
  void* address = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_WRITE, 0, 0, size) : nullptr;
  if (address == nullptr) throw std::bad_alloc();
  return address;
}

void unmap(void* address, std::size_t /*size*/) { UnmapViewOfFile(address); }

std::size_t page_size() { return 4096; }

bool map_file_over(void* /*address*/, const Descriptor& /*file*/, std::size_t /*size*/) { return false; }

void release_file_pages(void* /*address*/, std::size_t /*size*/) {}

}  // namespace fatwood
