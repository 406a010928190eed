#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancellation.h"
#include "base/digest.h"
#include "base/disk.h"
#include "base/file_lock.h"
#include "base/files.h"

namespace fatwood {

// Results on disk, shared by any number of threads and processes. docs/formats.md has the layout.
//
// A blob is an immutable file named by the digest of its content. A record is a small file, named by a kind and a key,
// that carries a checksum and may be replaced. Both appear by rename and are checked when read, so damage is a miss.
// Reading needs no right to write, and counts as a use for pruning. Writing throws Error(system) if it fails.
class Store {
 public:
  static constexpr std::uint64_t block_size = 4096;
  [[nodiscard]] static std::uint64_t blocks_for(std::uint64_t bytes) { return (bytes + block_size - 1) / block_size; }

  // Touches nothing: the folder is made by the first write.
  explicit Store(const fs::path& root);

  // Where to build and look if the user's store cannot be written.
  [[nodiscard]] static Store spare_in(const fs::path& working_directory) {
    return Store(working_directory / "fatwood-store");
  }
  // The same store, in which no record is found until it has been written through the result or a copy of that.
  [[nodiscard]] Store as_if_empty() const;

  [[nodiscard]] fs::path root() const { return folder_.parent_path(); }
  [[nodiscard]] const fs::path& folder() const { return folder_; }

  // Makes the folder, closed to other users, if need be. False if this process cannot write there.
  [[nodiscard]] bool prepare() const;
  // What prepare would say, without making anything.
  [[nodiscard]] bool is_writable() const;

  Digest put_blob(std::string_view bytes, bool executable = false) const;
  [[nodiscard]] std::optional<MappedFile> read_blob(const Digest& digest) const;
  [[nodiscard]] bool has_blob(const Digest& digest) const;
  // The digest of any file; nothing if it cannot be read. A large one is hashed again only if its identity has changed.
  [[nodiscard]] std::optional<Digest> content_of(const fs::path& file) const;
  // The same for one that has just been identified.
  [[nodiscard]] std::optional<Digest> content_of(const fs::path& file, const FileIdentity& identity) const;
  [[nodiscard]] bool has_content(const fs::path& file, const Digest& digest) const {
    return content_of(file) == digest;
  }
  // Where a blob is or would be. Unchecked.
  [[nodiscard]] fs::path blob_path(const Digest& digest) const;

  // A kind is a word fit for a folder's name, such as "prefix".
  void put_record(std::string_view kind, const Digest& key, std::string_view bytes) const;
  [[nodiscard]] std::optional<std::string> read_record(std::string_view kind, const Digest& key) const;
  [[nodiscard]] std::vector<Digest> record_keys(std::string_view kind) const;

  // A private folder on the store's file system.
  [[nodiscard]] ScratchArea scratch() const;

  // Holds folders that can be made again at any time. Pruning removes those that nobody has touched for a day.
  [[nodiscard]] fs::path mirrors_folder() const { return folder_ / "mirrors"; }

  // Waits until nobody else works on this key. Look for the result again afterwards. `waiting` is called between tries
  // with the holder's description, and may throw. Locks only save work (see FileLock), so it does not wait for a holder
  // who is stuck, nor for more than half an hour.
  [[nodiscard]] FileLock lock(const Digest& key, const Cancellation& cancellation,
                              const std::function<void(const std::string& holder)>& waiting = {}) const;
  // For those who wait in their own way. Once they have `waited` a while, a holder who is stuck no longer counts.
  [[nodiscard]] std::optional<FileLock> try_lock(const Digest& key, std::chrono::nanoseconds waited = {}) const;

  // For upkeep. None of these counts as a use.
  [[nodiscard]] std::optional<std::string> peek_record(std::string_view kind, const Digest& key) const;
  [[nodiscard]] fs::path record_path(std::string_view kind, const Digest& key) const;
  [[nodiscard]] std::int64_t last_use_of_blob(const Digest& digest, const FileIdentity& identity) const;
  // A file that grows by a byte for each block written, so that its size bounds the store's.
  [[nodiscard]] fs::path tally_path() const { return folder_ / "tally"; }

 private:
  struct OwnRecords;

  [[nodiscard]] std::optional<Digest> content_of_large(const fs::path& file, const FileIdentity& identity,
                                                       const Digest& key) const;
  void publish(const fs::path& path, std::string_view bytes, bool executable = false) const;
  [[nodiscard]] fs::path lock_path(const Digest& key) const;
  void make_folder(const fs::path& folder) const;

  fs::path folder_;
  std::shared_ptr<OwnRecords> own_records_;  // null unless all others are ignored
};

}  // namespace fatwood
