#include "store/store.h"

#include <thread>

#include "base/binary.h"
#include "base/error.h"

namespace fatwood {
namespace {

constexpr std::size_t checksum_size = 32;

// It covers the key, so that a record under the wrong name is damaged too.
std::string checksum(const Digest& key, std::string_view bytes) { return Hasher().add(key).add(bytes).finish().hex(); }

}  // namespace

Store::Store(const fs::path& root) : folder_(fs::absolute(root) / "v1") {}

void Store::make_folder(const fs::path& folder) const {
  if (identify(folder)) return;
  make_folders(folder_, true);
  make_folders(folder);
}

bool Store::prepare() const {
  try {
    make_folder(folder_ / "scratch");
  } catch (const Error&) {
    return false;
  }
  return can_write(folder_ / "scratch");
}

bool Store::is_writable() const {
  fs::path nearest = folder_ / "scratch";
  while (!identify(nearest) && nearest.has_relative_path()) nearest = nearest.parent_path();
  const auto identity = identify(nearest);
  return identity && identity->type == FileType::directory && can_write(nearest);
}

fs::path Store::blob_path(const Digest& digest) const { return folder_ / "blobs" / digest.hex(); }

Digest Store::put_blob(std::string_view bytes, bool executable) const {
  const Digest digest = digest_of(bytes);
  if (read_blob(digest) && (!executable || can_execute(blob_path(digest)))) return digest;
  make_folder(folder_ / "blobs");
  write_file_atomically(blob_path(digest), bytes, executable);
  return digest;
}

bool Store::has_content(const fs::path& file, const Digest& digest) const {
  constexpr std::uint64_t always_hashed = std::uint64_t{256} * 1024;
  const std::int64_t moment = now_ns();
  const auto identity = identify(file);
  if (!identity || identity->type != FileType::regular) return false;
  if (identity->size <= always_hashed) return try_digest_file(file) == digest;

  const Digest key = digest_of(file.native());
  BinaryWriter seen;
  seen.digest(digest).number(identity->inode).number(identity->size);
  seen.number(static_cast<std::uint64_t>(identity->modified_ns))
      .number(static_cast<std::uint64_t>(identity->changed_ns));
  if (read_record("seen", key) == seen.bytes()) return true;
  if (try_digest_file(file) != digest) return false;
  try {
    if (is_settled(*identity, moment)) put_record("seen", key, seen.bytes());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a store that cannot be written only costs the hash again
  }
  return true;
}

std::optional<MappedFile> Store::read_blob(const Digest& digest) const {
  const fs::path path = blob_path(digest);
  if (!identify(path)) return std::nullopt;
  try {
    MappedFile file(path);
    if (digest_of(file.text()) != digest) return std::nullopt;
    return file;
  } catch (const Error&) {
    return std::nullopt;
  }
}

fs::path Store::record_path(std::string_view kind, const Digest& key) const {
  return folder_ / "records" / kind / key.hex();
}

void Store::put_record(std::string_view kind, const Digest& key, std::string_view bytes) const {
  const fs::path path = record_path(kind, key);
  make_folder(path.parent_path());
  write_file_atomically(path, std::string(bytes) + checksum(key, bytes));
}

std::optional<std::string> Store::read_record(std::string_view kind, const Digest& key) const {
  auto bytes = try_read_file(record_path(kind, key));
  if (!bytes || bytes->size() < checksum_size) return std::nullopt;
  const std::size_t size = bytes->size() - checksum_size;
  if (!bytes->ends_with(checksum(key, std::string_view(*bytes).substr(0, size)))) return std::nullopt;
  bytes->resize(size);
  return bytes;
}

std::vector<Digest> Store::record_keys(std::string_view kind) const {
  std::vector<Digest> keys;
  std::error_code absent;
  for (const fs::path& path : fs::directory_iterator(folder_ / "records" / kind, absent)) {
    if (const auto key = Digest::from_hex(path.filename().native())) keys.push_back(*key);
  }
  return keys;
}

TemporaryFolder Store::scratch() const {
  make_folder(folder_ / "scratch");
  return TemporaryFolder(folder_ / "scratch");
}

fs::path Store::lock_path(const Digest& key) const { return folder_ / "locks" / key.hex(); }

std::optional<FileLock> Store::try_lock(const Digest& key) const {
  try {
    make_folder(folder_ / "locks");
  } catch (const Error&) {
    return FileLock();
  }
  return FileLock::try_acquire(lock_path(key));
}

FileLock Store::lock(const Digest& key, const Cancellation& cancellation,
                     const std::function<void(const std::string&)>& waiting) const {
  // Polling, because a blocked flock can be broken only by a signal, and signals are the host's.
  for (std::chrono::milliseconds nap{1};; nap = std::min(2 * nap, Cancellation::patience / 2)) {
    if (auto lock = try_lock(key)) return std::move(*lock);
    cancellation.throw_if_cancelled();
    if (waiting) waiting(FileLock::holder(lock_path(key)));
    std::this_thread::sleep_for(nap);
  }
}

}  // namespace fatwood
