#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "deps/file_cache.h"
#include "deps/input_list.h"
#include "preprocess/directives.h"

namespace fatwood::preprocess {

// Where a compiler looks for headers, by its own account.
struct SearchPath {
  struct Folder {
    std::string spelling;  // as in line markers
    std::string path;      // absolute, with no slash at the end
  };
  std::vector<Folder> folders;
  std::size_t first_for_angles = 0;  // those before it serve only quoted names
  std::vector<std::string> missing;  // folders that it would search if they existed
};

// Reads what -v prints in the C locale. Nothing if there is no list in it.
[[nodiscard]] std::optional<SearchPath> parse_search_path(std::string_view report, const fs::path& working_directory);

[[nodiscard]] std::string absolute_path(std::string_view path, const fs::path& working_directory);

struct HeaderSearch {
  HeaderName header;
  std::string beside;       // for a quoted name, the folder that is tried first
  bool everywhere = false;  // we do not know where the search starts, as for #include_next, so every match counts
};

struct Match {
  std::string path;
  const SearchPath::Folder* folder = nullptr;  // null if found beside the includer, or by an absolute name
};

// Repeats a compiler's searches for headers.
class Resolver {
 public:
  // Each name that is tried in vain goes into `absent`, unless that is null.
  Resolver(const SearchPath& search_path, FileCache& files, InputList* absent);

  // In the order of the search; at most one unless the lookup is for everywhere.
  [[nodiscard]] std::vector<Match> find(const HeaderSearch& lookup);

  // The file or folder with the header's name and a suffix that the search passes on its way; empty if there is none.
  [[nodiscard]] std::string find_with_suffix(const HeaderSearch& lookup, std::string_view suffix);

  [[nodiscard]] bool has_file(std::string_view folder, std::string_view name);

 private:
  bool has_folder(const std::string& path);
  bool has_entry(std::string_view folder, std::string_view name, bool wants_folder);

  const SearchPath& search_path_;
  FileCache& files_;
  InputList* absent_;
  TextMap<bool> folders_;
};

}  // namespace fatwood::preprocess
