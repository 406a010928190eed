#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/path.h"

// Small things that each system does in its own way. The folders posix and windows define these, and what else the
// headers of src/base declare that the standard library cannot do.
namespace fatwood {

// These return false or null, with the cause in errno.
// Takes the place of any file at `to`, even of one that is open or loaded.
[[nodiscard]] bool rename_over(const fs::path& from, const fs::path& to);
[[nodiscard]] bool make_one_folder(const fs::path& folder, bool only_for_user);
[[nodiscard]] void* map_file(const Descriptor& file, std::size_t size);

// Zeros that can be written. Throws std::bad_alloc. Pages that will all be used come cheaper at once.
enum class Pages : std::uint8_t { when_used, at_once };
[[nodiscard]] void* map_memory(std::size_t size, Pages pages);
// For both.
void unmap(void* address, std::size_t size);
[[nodiscard]] std::size_t page_size();
// Puts the start of a file in the place of whole pages of map_memory's. Not on Windows.
[[nodiscard]] bool map_file_over(void* address, const Descriptor& file, std::size_t size);
// Such pages are read from the file again at their next use.
void release_file_pages(void* address, std::size_t size);

// Whether it is a folder, no link, and this user's.
[[nodiscard]] bool is_own_folder(const fs::path& path);

// What a shell makes of a pattern, in its order. Nothing on Windows, whose shell leaves patterns alone.
[[nodiscard]] std::vector<std::string> paths_matching(const std::string& pattern);

[[nodiscard]] std::uint64_t random_number();

// The errno for a user whose share of a disk is used up.
[[nodiscard]] int quota_error_number();

// As string_view::find, but may be several times faster when the first character is a common one.
[[nodiscard]] std::size_t find_text(std::string_view text, std::string_view part, std::size_t from = 0);

// For the symbols of GCC and Clang. Nothing for other text, and on Windows, where no object is read.
[[nodiscard]] std::optional<std::string> demangle(const std::string& symbol);

// Gives memory that has been freed back to the system.
void trim_heap();
// The same for the end of this thread's heap, which glibc keeps even then.
void trim_threads_heap();

// Null if it is not there. A library is never unloaded.
[[nodiscard]] void* load_library(const char* name);
[[nodiscard]] void* find_function(void* library, const char* name);

// Where the Windows SDK says that it is installed. Empty on other systems.
[[nodiscard]] fs::path registered_windows_kits();

}  // namespace fatwood
