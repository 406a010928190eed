#include "toolchain/tools.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/machine.h"
#include "base/text.h"
#include "deps/trace.h"

namespace fatwood {

Fingerprints visible_tools(const Arguments& command, const Surroundings& here) {
  Fingerprints fingerprints;
  std::set<std::uint64_t> inodes;  // /bin is often /usr/bin, and a folder may be on PATH twice
  const auto add = [&](const fs::path& path) {
    const auto identity = identify(path);
    if (identity && identity->type == FileType::regular && inodes.insert(identity->inode).second) {
      fingerprints.push_back(Fingerprint::of_file(path, *identity, here.store));
    }
  };
  Arguments names;
  for (const std::string& word : command) {
    if (contains(fs::path(word).native(), "/")) add(here.working_directory / word);
    if (!word.starts_with('-')) names.push_back(fs::path(word).filename());
  }
  for (const char* name : {"gcc", "g++", "as", "ld"}) {
    if (std::ranges::count(names, name) == 0) names.emplace_back(name);
  }
  const std::string folders = variable(here.environment, "PATH");
  for (const std::string_view folder : split(folders, path_list_separator)) {
    const fs::path base = here.working_directory / folder;
    for (const std::string& name : names) add(with_program_suffix(base / name));
  }
  return fingerprints;
}

std::string meaning_of_native(std::span<const std::string> flags, const Environment& environment) {
  const bool used = std::ranges::any_of(flags, names_native) ||
                    names_native(variable(environment, "NVCC_PREPEND_FLAGS")) ||
                    names_native(variable(environment, "NVCC_APPEND_FLAGS"));
  return used ? Machine().processor() : std::string();
}

}  // namespace fatwood
