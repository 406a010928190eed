#include "base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <random>
#include <utility>

#include "base/error.h"

namespace fatwood {
namespace {

constexpr std::int64_t second_ns = 1'000'000'000;

[[noreturn]] void fail(std::string_view verb, const fs::path& path) {
  const int error_number = errno;
  throw_system_error(error_number, fmt::format("cannot {} {}", verb, path.native()));
}

Descriptor open_to_read(const fs::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

// False, with errno set, on failure.
bool read_all(const Descriptor& file, std::string& bytes) {
  struct stat status {};
  if (!file || ::fstat(file.number(), &status) != 0) return false;
  constexpr std::size_t unknown_size = 4096;  // files in /proc claim to be empty
  bytes.resize(status.st_size > 0 ? static_cast<std::size_t>(status.st_size) + 1 : unknown_size);
  for (std::size_t filled = 0;;) {
    if (filled == bytes.size()) bytes.resize(2 * filled);
    const ssize_t count = ::read(file.number(), bytes.data() + filled, bytes.size() - filled);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) filled += static_cast<std::size_t>(count);
    if (count == 0) {
      bytes.resize(filled);
      return true;
    }
  }
}

// False, with errno set, on failure.
bool write_all(const fs::path& path, int flags, mode_t mode, std::string_view bytes) {
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, mode));
  if (!file) return false;
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.number(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return file.close();
}

std::optional<FileIdentity> identify_at(int folder, const char* path) {
  struct stat status {};
  if (::fstatat(folder, path, &status, 0) != 0) return std::nullopt;
  FileType type = FileType::other;
  if (S_ISREG(status.st_mode)) type = FileType::regular;
  if (S_ISDIR(status.st_mode)) type = FileType::directory;
  return FileIdentity{.inode = status.st_ino,
                      .size = static_cast<std::uint64_t>(status.st_size),
                      .modified_ns = status.st_mtim.tv_sec * second_ns + status.st_mtim.tv_nsec,
                      .changed_ns = status.st_ctim.tv_sec * second_ns + status.st_ctim.tv_nsec,
                      .type = type};
}

}  // namespace

std::optional<FileIdentity> identify(const char* path) { return identify_at(AT_FDCWD, path); }

std::vector<std::optional<FileIdentity>> identify_in(const std::string& folder, std::span<const char* const> names) {
  std::vector<std::optional<FileIdentity>> identities;
  identities.reserve(names.size());
  const Descriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  for (const char* name : names) {
    // A folder that cannot be listed may still be passed through.
    identities.push_back(opened ? identify_at(opened.number(), name) : identify(folder + '/' + name));
  }
  return identities;
}

std::int64_t now_ns() { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

bool is_settled(const FileIdentity& identity, std::int64_t moment_ns) {
  // Linux stamps files with the time of its last tick, at most 10 ms ago. Some file systems keep only even seconds.
  const std::int64_t tick_ns = identity.changed_ns % second_ns == 0 ? 2 * second_ns : second_ns / 50;
  return identity.changed_ns + tick_ns < moment_ns;
}

std::string read_file(const fs::path& path) {
  std::string bytes;
  if (!read_all(open_to_read(path), bytes)) fail("read", path);
  return bytes;
}

std::optional<std::string> try_read_file(const fs::path& path) {
  std::string bytes;
  if (!read_all(open_to_read(path), bytes)) return std::nullopt;
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (!write_all(path, O_TRUNC, 0666, bytes)) fail("write", path);
}

void write_file_atomically(const fs::path& path, std::string_view bytes, bool executable) {
  const fs::path draft = path.parent_path() / fmt::format(".fatwood-{}", unique_name());
  if (write_all(draft, O_EXCL, executable ? 0777 : 0666, bytes) && ::rename(draft.c_str(), path.c_str()) == 0) return;
  const int error_number = errno;
  ::unlink(draft.c_str());
  throw_system_error(error_number, fmt::format("cannot write {}", path.native()));
}

void append_to_file(const fs::path& path, std::string_view bytes) {
  if (!write_all(path, O_APPEND, 0666, bytes)) fail("append to", path);
}

void make_folders(const fs::path& folder, bool only_for_user) {
  const auto made = [&] { return ::mkdir(folder.c_str(), only_for_user ? 0700 : 0777) == 0 || errno == EEXIST; };
  if (made()) return;
  if (errno == ENOENT && folder.has_relative_path() && folder.has_parent_path()) {
    make_folders(folder.parent_path());
    if (made()) return;
  }
  fail("make the folder", folder);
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

std::string unique_name() {
  std::random_device random("/dev/urandom");
  return fmt::format("{:08x}{:08x}", random(), random());
}

MappedFile::MappedFile(const fs::path& path) {
  const Descriptor file = open_to_read(path);
  struct stat status {};
  if (!file || ::fstat(file.number(), &status) != 0) fail("read", path);
  if (status.st_size == 0) return;
  const auto size = static_cast<std::size_t>(status.st_size);
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file.number(), 0);
  if (address == MAP_FAILED) fail("map", path);
  address_ = address;
  size_ = size;
}

MappedFile::MappedFile(MappedFile&& other) noexcept
    : address_(std::exchange(other.address_, nullptr)), size_(std::exchange(other.size_, 0)) {}

MappedFile& MappedFile::operator=(MappedFile&& other) noexcept {
  std::swap(address_, other.address_);
  std::swap(size_, other.size_);
  return *this;
}

MappedFile::~MappedFile() {
  if (address_ != nullptr) ::munmap(address_, size_);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) : path_(parent / fmt::format("fatwood-{}", unique_name())) {
  make_folders(path_, true);
}

TemporaryFolder::TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}

TemporaryFolder& TemporaryFolder::operator=(TemporaryFolder&& other) noexcept {
  std::swap(path_, other.path_);
  return *this;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

}  // namespace fatwood
