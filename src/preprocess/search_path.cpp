#include "preprocess/search_path.h"

#include "base/text.h"

namespace fatwood::preprocess {

std::string absolute_path(std::string_view path, const fs::path& working_directory) {
  // Not normalised: after a symbolic link, ".." does not undo the step before it.
  std::string result = path.starts_with('/') ? std::string(path) : (working_directory / path).native();
  while (result.ends_with('/')) result.pop_back();
  return result;
}

std::optional<SearchPath> parse_search_path(std::string_view report, const fs::path& working_directory) {
  constexpr std::string_view ignoring = "ignoring nonexistent directory \"";
  SearchPath search_path;
  bool in_list = false;
  for (const std::string_view line : split(report, '\n')) {
    if (line.starts_with(ignoring) && line.ends_with('"')) {
      const std::string_view folder = line.substr(ignoring.size(), line.size() - ignoring.size() - 1);
      search_path.missing.push_back(absolute_path(folder, working_directory));
    } else if (line.starts_with("#include ") && line.ends_with(" search starts here:")) {
      in_list = true;
      search_path.first_for_angles = search_path.folders.size();
    } else if (in_list && line.starts_with(' ')) {
      search_path.folders.push_back({std::string(line.substr(1)), absolute_path(line.substr(1), working_directory)});
    } else if (line == "End of search list.") {
      return search_path;
    }
  }
  return std::nullopt;
}

Resolver::Resolver(const SearchPath& search_path, FileCache& files, InputList* absent)
    : search_path_(search_path), files_(files), absent_(absent) {
  if (absent_ == nullptr) return;
  for (const std::string& folder : search_path.missing) {
    const SplitPath parts = split_path(folder);
    absent_->add_absent(parts.folder, std::string(parts.name) + '/', files_.proof_of_absence(parts.folder, parts.name));
  }
}

bool Resolver::has_entry(std::string_view folder, std::string_view name, bool wants_folder) {
  const auto found = files_.identity(folder, name);
  if (found && (found->type == FileType::directory) == wants_folder) return true;
  if (absent_ != nullptr) {
    absent_->add_absent(folder, std::string(name) + (wants_folder ? "/" : ""), files_.proof_of_absence(folder, name));
  }
  return false;
}

// Only the outermost missing folder is noted, so thousands of names under ATen/ cost one entry per search folder.
bool Resolver::has_folder(const std::string& path) {
  if (path.empty()) return true;
  if (const auto known = folders_.find(path); known != folders_.end()) return known->second;
  const SplitPath parts = split_path(path);
  const bool exists = has_folder(std::string(parts.folder)) && has_entry(parts.folder, parts.name, true);
  return folders_[path] = exists;
}

bool Resolver::has_file(std::string_view folder, std::string_view name) {
  const std::size_t slash = name.rfind('/');
  if (slash == std::string_view::npos) return has_entry(folder, name, false);
  const std::string parent = join_path(folder, name.substr(0, slash));
  return has_folder(parent) && has_entry(parent, name.substr(slash + 1), false);
}

std::string Resolver::find_with_suffix(const HeaderSearch& lookup, std::string_view suffix) {
  std::string_view name = lookup.header.name;
  std::vector<std::string_view> folders;
  if (lookup.header.quoted) folders.emplace_back(lookup.beside);
  for (std::size_t index = lookup.header.quoted ? 0 : search_path_.first_for_angles;
       index < search_path_.folders.size(); ++index) {
    folders.emplace_back(search_path_.folders[index].path);
  }
  if (name.starts_with('/')) {
    name.remove_prefix(1);
    folders = {""};
  }
  const std::string longer = std::string(name).append(suffix);
  for (const std::string_view folder : folders) {
    if (has_file(folder, longer) || has_folder(join_path(folder, longer))) return join_path(folder, longer);
    if (has_file(folder, name)) break;
  }
  return "";
}

std::vector<Match> Resolver::find(const HeaderSearch& lookup) {
  const std::string& name = lookup.header.name;
  std::vector<Match> matches;
  if (name.starts_with('/')) {
    if (has_file("", std::string_view(name).substr(1))) matches.push_back({.path = name});
    return matches;
  }
  if (lookup.header.quoted && has_file(lookup.beside, name))
    matches.push_back({.path = join_path(lookup.beside, name)});
  const bool from_the_start = lookup.header.quoted || lookup.everywhere;
  for (std::size_t index = from_the_start ? 0 : search_path_.first_for_angles;
       index < search_path_.folders.size() && (matches.empty() || lookup.everywhere); ++index) {
    const SearchPath::Folder& folder = search_path_.folders[index];
    if (has_file(folder.path, name)) matches.push_back({.path = join_path(folder.path, name), .folder = &folder});
  }
  return matches;
}

}  // namespace fatwood::preprocess
