#include "frontend/flashinfer/division.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/files.h"

namespace fatwood::ninja {
namespace {

// Each file must make its outputs alone, from its own outputs and from files that nothing makes.
void require_independent(const std::vector<ManifestFile>& files, const fs::path& working_directory) {
  std::map<fs::path, const ManifestFile*> makers;
  for (const ManifestFile& file : files) {
    for (const Edge& edge : file.edges) {
      for (const std::string& output : edge.outputs) {
        if (!makers.emplace(working_directory / output, &file).second) throw OutsideSubset("two steps make " + output);
      }
    }
  }
  for (const ManifestFile& file : files) {
    const auto check = [&](const std::string& path) {
      const auto maker = makers.find(working_directory / path);
      if (maker != makers.end() && maker->second != &file) throw OutsideSubset("two files share " + path);
    };
    std::ranges::for_each(file.defaults, check);
    for (const Edge& edge : file.edges) {
      std::ranges::for_each(edge.inputs, check);
      std::ranges::for_each(edge.other_paths, check);
    }
  }
}

// Whether the first file only lists the others, so that any of them means the same without the rest.
bool is_list_of_modules(const std::vector<ManifestFile>& files) {
  return !files[0].defines_names && files[0].edges.empty() && files[0].defaults.empty() &&
         std::all_of(files.begin() + 1, files.end(),
                     [](const ManifestFile& file) { return file.depth == 1 && !file.defaults.empty(); });
}

}  // namespace

Division divide_work(const fs::path& file, const fs::path& working_directory, const Environment& environment) {
  try {
    const std::vector<ManifestFile> files = read_manifest(file, working_directory);
    require_independent(files, working_directory);
    const bool separable = is_list_of_modules(files);
    Division division;
    for (const ManifestFile& part : files) {
      try {
        std::ranges::move(libraries_of(part, working_directory, environment), std::back_inserter(division.libraries));
      } catch (const OutsideSubset& refusal) {
        if (!separable) throw;
        division.for_ninja.push_back({part.path, refusal.what()});
      }
    }
    return division;
  } catch (const OutsideSubset& refusal) {
    return {.for_ninja = {{file, refusal.what()}}};
  }
}

}  // namespace fatwood::ninja
