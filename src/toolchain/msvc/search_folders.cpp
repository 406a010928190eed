#include "toolchain/msvc/search_folders.h"

#include <map>
#include <set>

#include "base/files.h"
#include "base/text.h"

namespace fatwood {
namespace {

// cl reports paths in lower case.
std::string comparable(const fs::path& path) { return lower_case(path.lexically_normal().native()); }

}  // namespace

std::vector<fs::path> searched_folders(const Arguments& flags, std::string_view option, bool ignore_case,
                                       const std::string& variable_name, const Request& request) {
  std::vector<fs::path> folders;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    const std::string& flag = flags[index];
    if (!flag.starts_with('/') && !flag.starts_with('-')) continue;
    const std::string name = flag.substr(1, option.size());
    if ((ignore_case ? lower_case(name) : name) != option) continue;
    const bool is_apart = flag.size() == option.size() + 1 && index + 1 < flags.size();
    folders.push_back(request.working_directory / (is_apart ? flags[++index] : flag.substr(option.size() + 1)));
  }
  const std::string listed = variable(request.environment, variable_name);
  for (const std::string_view folder : split(listed, ';')) {
    if (!folder.empty()) folders.push_back(request.working_directory / folder);
  }
  return folders;
}

std::vector<fs::path> places_that_would_hide(const std::vector<fs::path>& headers, const Request& request,
                                             const Source& source) {
  std::vector<fs::path> folders = searched_folders(source.flags, "I", false, "INCLUDE", request);
  folders.insert(folders.begin(), source.path.parent_path());
  std::vector<std::string> prefixes;
  prefixes.reserve(folders.size());
  for (const fs::path& folder : folders) prefixes.push_back(comparable(folder / ""));

  std::set<fs::path> places;
  std::map<fs::path, bool> is_there;
  const auto look_for = [&](fs::path place, const fs::path& name) {
    for (const fs::path& part : name.parent_path()) {
      const auto [known, is_new] = is_there.try_emplace(place /= part);
      if (is_new) known->second = identify(place).has_value();
      if (known->second) continue;
      places.insert(place / "");
      return;
    }
    const auto identity = identify(place /= name.filename());
    if (!identity || identity->type == FileType::regular) places.insert(place);
  };
  for (const fs::path& header : headers) {
    const std::string path = header.lexically_normal();
    const std::string lower = lower_case(path);
    for (std::size_t found = 0; found < folders.size(); ++found) {
      if (!lower.starts_with(prefixes[found])) continue;
      const fs::path name = path.substr(prefixes[found].size());
      for (std::size_t earlier = 0; earlier < found; ++earlier) look_for(folders[earlier], name);
    }
  }
  return {places.begin(), places.end()};
}

}  // namespace fatwood
