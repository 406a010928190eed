#include "sdk/search.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"

namespace fatwood {
namespace {

std::optional<Candidate> named_place(const ToolkitSearch& search, const Environment& environment) {
  std::optional<Candidate> named;
  for (const std::string& name : search.variables) {
    if (const std::string value = variable(environment, name); !value.empty()) named = Candidate{value, name};
  }
  if (!search.torchs_home || (named && named->home == *search.torchs_home)) return named;
  // torch's global is either a guess of its own, which we can better, or somebody's choice.
  if (std::ranges::find(search.usual, *search.torchs_home, &Candidate::home) != search.usual.end()) return named;
  return Candidate{*search.torchs_home, "torch.utils.cpp_extension." + search.variables.back()};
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
  for (const Candidate& place : search.usual) {
    const auto missing = search.missing_part(place.home);
    if (!missing) return place.home;
    looked += fmt::format("  no {} ({})\n", missing->native(), place.origin);
  }
  throw NoToolkit(fmt::format("{0} environment variable is not set, and no {1} was found:\n{2}Set {0}, or {3}",
                              search.variables.back(), search.name, looked, search.advice));
}

}  // namespace fatwood
