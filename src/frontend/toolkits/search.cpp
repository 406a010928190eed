#include "frontend/toolkits/search.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "flags/parser.h"

namespace fatwood::frontend {
namespace {

std::optional<Place> named_place(const ToolkitSearch& search, const Environment& environment) {
  std::optional<Place> named;
  for (const std::string& name : search.variables) {
    if (const std::string value = variable(environment, name); !value.empty()) named = Place{value, name};
  }
  if (!search.torchs_home || (named && named->home == *search.torchs_home)) return named;
  // torch's global is either a guess of its own, which we can better, or somebody's choice.
  if (std::ranges::find(search.usual, *search.torchs_home, &Place::home) != search.usual.end()) return named;
  return Place{*search.torchs_home, "torch.utils.cpp_extension." + search.variables.back()};
}

// The shortest name is the one that the loader will ask for: libcudart.so.13, not libcudart.so.13.0.96.
std::string versioned_library(const fs::path& folder, const std::string& unversioned) {
  std::string best;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(unversioned + '.') && (best.empty() || name.size() < best.size())) best = name;
  }
  return best;
}

}  // namespace

fs::path find_toolkit_home(const ToolkitSearch& search, const Environment& environment) {
  if (const auto named = named_place(search, environment)) {
    const auto missing = search.missing_part(fs::absolute(named->home));
    if (!missing) return fs::absolute(named->home);
    throw NoToolkit(fmt::format("{} is {}, but there is no {}. Point it at a {}, or unset it.", named->origin,
                                named->home.native(), missing->native(), search.name));
  }
  std::string looked;
  if (!find_program(search.compiler, environment)) {
    looked = fmt::format("  no {} on PATH ({})\n", search.compiler, variable(environment, "PATH"));
  }
  for (const Place& place : search.usual) {
    const auto missing = search.missing_part(place.home);
    if (!missing) return place.home;
    looked += fmt::format("  no {} ({})\n", missing->native(), place.origin);
  }
  throw NoToolkit(fmt::format("{0} environment variable is not set, and no {1} was found:\n{2}Set {0}, or {3}",
                              search.variables.back(), search.name, looked, search.advice));
}

bool use_versioned_libraries(Arguments& link_flags, const fs::path& libraries, const fs::path& working_directory) {
  std::vector<fs::path> folders;
  for (const std::string& folder : values_of(link_flags, {"-L"})) folders.push_back(working_directory / folder);

  bool changed = false;
  for (std::string& flag : link_flags) {
    if (!flag.starts_with("-l") || flag.starts_with("-l:")) continue;
    const std::string stem = "lib" + flag.substr(2);
    const auto has_library = [&](const fs::path& folder) {
      return identify(folder / (stem + ".so")) || identify(folder / (stem + ".a"));
    };
    if (std::ranges::any_of(folders, has_library)) continue;
    if (const std::string name = versioned_library(libraries, stem + ".so"); !name.empty()) {
      flag = "-l:" + name;
      changed = true;
    }
  }
  return changed;
}

}  // namespace fatwood::frontend
