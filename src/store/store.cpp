#include "store/store.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <thread>

#include "base/binary.h"
#include "base/disk.h"
#include "base/error.h"

namespace fatwood {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t checksum_size = 32;
constexpr std::uint64_t always_hashed = std::uint64_t{256} * 1024;
// A large file's digest, and the identity that it had then.
constexpr std::string_view seen_kind = "seen";

// It covers the key, so that a record under the wrong name is damaged too.
std::string checksum(const Digest& key, std::string_view bytes) { return Hasher().add(key).add(bytes).finish().hex(); }

}  // namespace

struct Store::OwnRecords {
  std::mutex mutex;
  std::set<std::string> paths;
};

Store::Store(const fs::path& root) : folder_(fs::absolute(root) / "v1") {}

Store Store::as_if_empty() const {
  Store forgetful = *this;
  forgetful.own_records_ = std::make_shared<OwnRecords>();
  return forgetful;
}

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

void Store::publish(const fs::path& path, std::string_view bytes, bool executable) const {
  const auto write = [&] {
    make_folder(path.parent_path());
    if (const auto identity = identify(path); identity && identity->type == FileType::directory) fs::remove_all(path);
    write_file_atomically(path, bytes, executable);
  };
  try {
    write();
  } catch (const Error& error) {
    // The store may be removed at any moment.
    if (error.kind() != ErrorKind::missing_file) throw;
    write();
  }
  try {
    append_to_file(tally_path(), std::string(blocks_for(bytes.size()), '\0'));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the daily pruning counts afresh
  }
}

Digest Store::put_blob(std::string_view bytes, bool executable) const {
  const Digest digest = digest_of(bytes);
  if (!read_blob(digest) || (executable && !can_execute(blob_path(digest)))) {
    publish(blob_path(digest), bytes, executable);
  }
  return digest;
}

// Touching a large blob would change its identity, and so cost a hash. Its "seen" record bears the time instead.
bool Store::has_blob(const Digest& digest) const {
  const auto identity = identify(blob_path(digest));
  if (identity && identity->size > always_hashed)
    return content_of_large(blob_path(digest), *identity, digest) == digest;
  return read_blob(digest).has_value();
}

std::int64_t Store::last_use_of_blob(const Digest& digest, const FileIdentity& identity) const {
  const auto seen = identity.size > always_hashed ? identify(record_path(seen_kind, digest)) : std::nullopt;
  return std::max(identity.modified_ns, seen.value_or(identity).modified_ns);
}

std::optional<Digest> Store::content_of(const fs::path& file) const {
  const auto identity = identify(file);
  return identity ? content_of(file, *identity) : std::nullopt;
}

std::optional<Digest> Store::content_of(const fs::path& file, const FileIdentity& identity) const {
  if (identity.type != FileType::regular) return std::nullopt;
  return identity.size <= always_hashed ? try_digest_file(file)
                                        : content_of_large(file, identity, digest_of(file.native()));
}

std::optional<Digest> Store::content_of_large(const fs::path& file, const FileIdentity& identity,
                                              const Digest& key) const {
  const std::int64_t moment = now_ns();
  const auto record_for = [&](const Digest& content) {
    BinaryWriter seen;
    seen.digest(content).number(identity.inode).number(identity.size);
    seen.number(static_cast<std::uint64_t>(identity.modified_ns));
    return seen.number(static_cast<std::uint64_t>(identity.changed_ns)).bytes();
  };
  if (const auto seen = read_record(seen_kind, key)) {
    if (const Digest content = BinaryReader(*seen).digest(); seen == record_for(content)) return content;
  }
  const auto content = try_digest_file(file);
  try {
    if (content && is_settled(identity, moment) && identify(file) == identity)
      put_record(seen_kind, key, record_for(*content));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a store that cannot be written only costs the hash again
  }
  return content;
}

std::optional<MappedFile> Store::read_blob(const Digest& digest) const {
  const fs::path path = blob_path(digest);
  if (!identify(path)) return std::nullopt;
  try {
    MappedFile file(path);
    if (digest_of(file.text()) != digest) return std::nullopt;
    touch(path);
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
  publish(path, std::string(bytes) + checksum(key, bytes));
  if (!own_records_) return;
  const std::scoped_lock lock(own_records_->mutex);
  own_records_->paths.insert(path);
}

std::optional<std::string> Store::read_record(std::string_view kind, const Digest& key) const {
  const fs::path path = record_path(kind, key);
  if (own_records_) {
    const std::scoped_lock lock(own_records_->mutex);
    if (!own_records_->paths.contains(path)) return std::nullopt;
  }
  auto bytes = peek_record(kind, key);
  if (bytes) touch(path);
  return bytes;
}

std::optional<std::string> Store::peek_record(std::string_view kind, const Digest& key) const {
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
  for (const auto& entry : fs::directory_iterator(folder_ / "records" / kind, absent)) {
    if (const auto key = Digest::from_hex(entry.path().filename().native())) keys.push_back(*key);
  }
  return keys;
}

ScratchArea Store::scratch() const {
  make_folder(folder_ / "scratch");
  return ScratchArea(folder_ / "scratch");
}

fs::path Store::lock_path(const Digest& key) const { return folder_ / "locks" / key.hex(); }

std::optional<FileLock> Store::try_lock(const Digest& key, std::chrono::nanoseconds waited) const {
  try {
    make_folder(folder_ / "locks");
  } catch (const Error&) {
    return FileLock();
  }
  auto lock = FileLock::try_acquire(lock_path(key));
  if (lock || waited < 1s || !FileLock::holder_is_stuck(lock_path(key))) return lock;
  // All who wait move on to the same stand-in, so that only one of them repeats the work.
  return try_lock(Hasher().add(key).finish(), waited);
}

FileLock Store::lock(const Digest& key, const Cancellation& cancellation,
                     const std::function<void(const std::string&)>& waiting) const {
  const auto began = std::chrono::steady_clock::now();
  // Polling, because a blocked flock can be broken only by a signal, and signals are the host's. Ever less often, or
  // dozens of waiters would slow the one who works.
  for (std::chrono::nanoseconds next_try{};;) {
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - began;
    if (waited >= next_try) {
      if (auto lock = try_lock(key, waited)) return std::move(*lock);
      if (waited > 30min) return {};
      if (waiting) waiting(FileLock::holder(lock_path(key)));
      next_try = waited + std::clamp<std::chrono::nanoseconds>(waited / 32, 1ms, 50ms);
    }
    cancellation.throw_if_cancelled();
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(next_try - waited, Cancellation::patience));
  }
}

}  // namespace fatwood
