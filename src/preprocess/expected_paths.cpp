#include "preprocess/expected_paths.h"

#include "base/text.h"

namespace fatwood::preprocess {
namespace {

// Compilers differ in whether they keep a step that leads nowhere.
std::string tidy(std::string_view path) {
  std::string text(path);
  while (contains(text, "/./") || contains(text, "//")) text = replace_all(replace_all(text, "/./", "/"), "//", "/");
  while (text.starts_with("./")) text.erase(0, 2);
  while (text.ends_with("/.") || text.ends_with('/')) text.pop_back();
  return text;
}

}  // namespace

ExpectedPaths::ExpectedPaths(const SearchPath& search_path) {
  for (const SearchPath::Folder& folder : search_path.folders) folders_.insert(tidy(folder.path));
}

void ExpectedPaths::add(const HeaderSearch& lookup) {
  // Clang looks for each folder before it looks into it.
  for (std::string_view name = lookup.header.name; !name.empty(); name = split_path(name).folder) {
    (name.starts_with('/') ? paths_ : names_).insert(tidy(name));
    if (lookup.header.quoted) paths_.insert(tidy(join_path(lookup.beside, name)));
    if (!contains(name, "/")) break;
  }
}

bool ExpectedPaths::has(std::string_view spelled) const {
  const std::string text = tidy(spelled);
  const std::string_view path = text;
  for (std::size_t slash = path.rfind('/'); slash != 0 && slash != path.npos; slash = path.rfind('/', slash - 1)) {
    if (names_.contains(path.substr(slash + 1)) && folders_.contains(path.substr(0, slash))) return true;
  }
  return paths_.contains(path);
}

}  // namespace fatwood::preprocess
