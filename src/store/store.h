#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "base/digest.h"
#include "base/file_lock.h"
#include "base/files.h"

namespace fatwood {

// Results on disk, shared by any number of threads and processes. docs/store.md has the layout.
//
// A blob is an immutable file named by the digest of its content. A record is a small file, named by a kind and a key,
// that carries a checksum and may be replaced. Both appear by rename and are checked when read, so damage is a miss.
// Reading needs no right to write; writing throws Error(system) if it fails.
class Store {
 public:
  // Touches nothing: the folder is made by the first write.
  explicit Store(const fs::path& root);

  [[nodiscard]] const fs::path& folder() const { return folder_; }

  // Makes the folder, closed to other users, if need be. False if this process cannot write there.
  [[nodiscard]] bool prepare() const;

  Digest put_blob(std::string_view bytes) const;  // NOLINT(modernize-use-nodiscard): a caller may know the digest
  // Moves a file in, from a scratch folder, with its mode. Nothing may write to it any more.
  [[nodiscard]] Digest adopt_blob(const fs::path& file) const;
  [[nodiscard]] std::optional<MappedFile> read_blob(const Digest& digest) const;
  // Where a blob is or would be. Unchecked.
  [[nodiscard]] fs::path blob_path(const Digest& digest) const;

  // A kind is a word fit for a folder's name, such as "prefix".
  void put_record(std::string_view kind, const Digest& key, std::string_view bytes) const;
  [[nodiscard]] std::optional<std::string> read_record(std::string_view kind, const Digest& key) const;

  // A private folder on the store's file system.
  [[nodiscard]] TemporaryFolder scratch() const;

  // Waits until nobody else works on this key. Look for the result again afterwards. `waiting` is called between tries
  // with the holder's description, and may throw. Locks only save work; see FileLock.
  [[nodiscard]] FileLock lock(const Digest& key, const Cancellation& cancellation,
                              const std::function<void(const std::string& holder)>& waiting = {}) const;
  [[nodiscard]] std::optional<FileLock> try_lock(const Digest& key) const;

 private:
  [[nodiscard]] fs::path record_path(std::string_view kind, const Digest& key) const;
  [[nodiscard]] fs::path lock_path(const Digest& key) const;
  void make_folder(const fs::path& folder) const;

  fs::path folder_;
};

}  // namespace fatwood
