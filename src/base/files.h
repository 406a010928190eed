#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/digest.h"
#include "base/path.h"

namespace fatwood {

// Unless they say otherwise, these throw Error(missing_file) or Error(system), naming the path.

enum class FileType : std::uint8_t { regular, directory, other };

// What stat says of a file, links followed. Equal identities mean equal content only if is_settled held when the first
// was taken.
struct FileIdentity {
  std::uint64_t inode = 0;  // where times may be made up, as in an image, it also stands for the mount
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  std::int64_t changed_ns = 0;  // ctime, which no user can set
  FileType type = FileType::regular;

  friend bool operator==(const FileIdentity&, const FileIdentity&) = default;
};

// Nothing if the path is absent or out of reach. Never throws.
[[nodiscard]] std::optional<FileIdentity> identify(const char* path);
[[nodiscard]] inline std::optional<FileIdentity> identify(const fs::path& path) { return identify(path.c_str()); }
// The same for names in one folder, whose own path is walked only once.
[[nodiscard]] std::vector<std::optional<FileIdentity>> identify_in(const std::string& folder,
                                                                   std::span<const char* const> names);

// The wall clock, in the unit of file times.
[[nodiscard]] std::int64_t now_ns();

// Whether the file last changed so long before a moment that any change from then on gives another identity. File
// times tick slower than the clock.
[[nodiscard]] bool is_settled(const FileIdentity& identity, std::int64_t moment_ns);

// How long that takes, unless the file system keeps only whole seconds.
inline constexpr std::chrono::milliseconds settling_time{21};

[[nodiscard]] std::string read_file(const fs::path& path);
// Nothing if the file cannot be read, for whatever reason.
[[nodiscard]] std::optional<std::string> try_read_file(const fs::path& path);
// Up to so many of its first bytes, and none if it cannot be read.
[[nodiscard]] std::string read_start(const fs::path& path, std::size_t size);
// The same from an offset.
[[nodiscard]] std::string read_part(const fs::path& path, std::uint64_t offset, std::size_t size);
[[nodiscard]] std::optional<Digest> try_digest_file(const fs::path& path);

// For files that nobody else reads yet.
void write_file(const fs::path& path, std::string_view bytes);
// False if there is a file of that name already.
[[nodiscard]] bool create_new_file(const fs::path& path);
// Readers see the old file or the new one, never a part. A process that has the old one open or loaded keeps it.
void write_file_atomically(const fs::path& path, std::string_view bytes, bool executable = false);
// Adds to the end in one write, so that lines from several processes do not mix.
void append_to_file(const fs::path& path, std::string_view bytes);

// Makes the folder and its missing parents. With `only_for_user`, the folder itself is closed to others if it is new.
void make_folders(const fs::path& folder, bool only_for_user = false);
[[nodiscard]] bool can_write(const fs::path& path);
[[nodiscard]] bool can_execute(const fs::path& path);

// The user's, from the system's records; the root folder if there are none.
[[nodiscard]] fs::path home_folder();

// Sixteen hex digits that no other thread, process or machine will pick.
[[nodiscard]] std::string unique_name();

// A whole file in memory, without a copy. Only for files that are replaced and never rewritten, as the store's are.
class MappedFile {
 public:
  MappedFile() = default;
  explicit MappedFile(const fs::path& path);
  MappedFile(MappedFile&& other) noexcept;
  MappedFile& operator=(MappedFile&& other) noexcept;
  ~MappedFile();

  [[nodiscard]] std::string_view text() const { return {static_cast<const char*>(address_), size_}; }
  // They no longer count as this process's memory, until they are read again.
  void release_pages() const;

 private:
  void* address_ = nullptr;
  std::size_t size_ = 0;
};

// A new private folder, removed with all in it on destruction.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  TemporaryFolder(TemporaryFolder&& other) noexcept;
  TemporaryFolder& operator=(TemporaryFolder&& other) noexcept;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace fatwood
