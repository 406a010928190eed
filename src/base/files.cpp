#include "base/files.h"

#include <fmt/format.h>

#include <cerrno>
#include <chrono>
#include <fstream>
#include <utility>

#include "base/error.h"
#include "base/system.h"

namespace fatwood {
namespace {

using Purpose = Descriptor::Purpose;

[[noreturn]] void fail(std::string_view verb, const fs::path& path) {
  const int error_number = errno;
  throw_system_error(error_number, fmt::format("cannot {} {}", verb, path.native()));
}

// False, with errno set, on failure.
bool read_all(const fs::path& path, std::string& bytes) {
  const Descriptor file(path, Purpose::read);
  const auto size = file.size();
  if (!size) return false;
  constexpr std::size_t unknown_size = 4096;  // files in /proc claim to be empty
  bytes.resize(*size > 0 ? *size + 1 : unknown_size);
  for (std::size_t filled = 0;;) {
    if (filled == bytes.size()) bytes.resize(2 * filled);
    const auto count = file.read_some(std::span(bytes).subspan(filled));
    if (!count) return false;
    filled += *count;
    if (*count == 0) {
      bytes.resize(filled);
      return true;
    }
  }
}

// False, with errno set, on failure.
bool write_all(const fs::path& path, Purpose purpose, std::string_view bytes) {
  Descriptor file(path, purpose);
  if (!file) return false;
  while (!bytes.empty()) {
    const auto count = file.write_some(bytes);
    if (!count) return false;
    bytes.remove_prefix(*count);
  }
  return file.close();
}

}  // namespace

std::int64_t now_ns() { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

bool is_settled(const FileIdentity& identity, std::int64_t moment_ns) {
  // A file is stamped with the time of the system's last tick, at most 16 ms ago. Some file systems keep only even
  // seconds.
  constexpr std::int64_t second_ns = 1'000'000'000;
  const std::int64_t tick_ns = identity.changed_ns % second_ns == 0 ? 2 * second_ns : second_ns / 50;
  return identity.changed_ns + tick_ns < moment_ns;
}

std::string read_file(const fs::path& path) {
  std::string bytes;
  if (!read_all(path, bytes)) fail("read", path);
  return bytes;
}

std::optional<std::string> try_read_file(const fs::path& path) {
  std::string bytes;
  if (!read_all(path, bytes)) return std::nullopt;
  return bytes;
}

std::string read_start(const fs::path& path, std::size_t size) {
  const Descriptor file(path, Purpose::read);
  std::string bytes(file ? size : 0, '\0');
  for (std::size_t filled = 0, count = 0; filled < bytes.size(); filled += count) {
    count = file.read_some(std::span(bytes).subspan(filled)).value_or(0);
    if (count == 0) bytes.resize(filled);
  }
  return bytes;
}

std::string read_part(const fs::path& path, std::uint64_t offset, std::size_t size) {
  const std::uint64_t all = identify(path).value_or(FileIdentity()).size;
  std::string bytes(std::min<std::uint64_t>(size, all - std::min(all, offset)), '\0');
  std::ifstream file(path.native(), std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
  bytes.resize(file.gcount());
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (!write_all(path, Purpose::overwrite, bytes)) fail("write", path);
}

bool create_new_file(const fs::path& path) {
  if (write_all(path, Purpose::create, {})) return true;
  if (errno != EEXIST) fail("write", path);
  return false;
}

void write_file_atomically(const fs::path& path, std::string_view bytes, bool executable) {
  const fs::path draft = path.parent_path() / fmt::format(".fatwood-{}", unique_name());
  if (write_all(draft, executable ? Purpose::create_program : Purpose::create, bytes) && rename_over(draft, path))
    return;
  const int error_number = errno;
  std::error_code absent;
  fs::remove(draft, absent);
  throw_system_error(error_number, fmt::format("cannot write {}", path.native()));
}

void append_to_file(const fs::path& path, std::string_view bytes) {
  if (!write_all(path, Purpose::append, bytes)) fail("append to", path);
}

void make_folders(const fs::path& folder, bool only_for_user) {
  const auto made = [&] { return make_one_folder(folder, only_for_user) || errno == EEXIST; };
  if (made()) return;
  if (errno == ENOENT && folder.has_relative_path() && folder.has_parent_path()) {
    make_folders(folder.parent_path());
    if (made()) return;
  }
  fail("make the folder", folder);
}

std::string unique_name() { return fmt::format("{:016x}", random_number()); }

MappedFile::MappedFile(const fs::path& path) {
  const Descriptor file(path, Purpose::read);
  const auto size = file.size();
  if (!size) fail("read", path);
  if (*size == 0) return;
  address_ = map_file(file, *size);
  if (address_ == nullptr) fail("map", path);
  size_ = *size;
}

MappedFile::MappedFile(MappedFile&& other) noexcept
    : address_(std::exchange(other.address_, nullptr)), size_(std::exchange(other.size_, 0)) {}

MappedFile& MappedFile::operator=(MappedFile&& other) noexcept {
  std::swap(address_, other.address_);
  std::swap(size_, other.size_);
  return *this;
}

void MappedFile::release_pages() const { release_file_pages(address_, size_); }

MappedFile::~MappedFile() {
  if (address_ != nullptr) unmap(address_, size_);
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
