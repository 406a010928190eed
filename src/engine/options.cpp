#include "engine/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "store/upkeep.h"

namespace fatwood {
namespace {

fs::path store_folder(const Environment& environment) {
  if (const fs::path chosen = variable(environment, "FATWOOD_CACHE_DIR"); !chosen.empty()) return fs::absolute(chosen);
  const fs::path caches = variable(environment, on_windows ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
  if (caches.is_absolute()) return caches / "fatwood";
  const fs::path home = variable(environment, "HOME");
  const fs::path folder = home.empty() ? home_folder() : fs::absolute(home);
  return folder / ".cache" / "fatwood";
}

}  // namespace

BuildOptions BuildOptions::from_environment(const Environment& environment) {
  BuildOptions options;
  options.store = store_folder(environment);
  if (const fs::path report = variable(environment, "FATWOOD_REPORT"); !report.empty()) {
    options.report = fs::absolute(report);
  }
  options.disabled = is_disabled(environment);
  options.slice = switch_value(environment, "FATWOOD_SLICE", true);
  options.split = switch_value(environment, "FATWOOD_SPLIT", true);
  options.verify = switch_value(environment, "FATWOOD_VERIFY", false);
  options.rebuild = switch_value(environment, "FATWOOD_REBUILD", false);
  options.no_compile = switch_value(environment, "FATWOOD_NO_COMPILE", false);
  if (options.rebuild && options.no_compile) {
    throw Error(ErrorKind::bad_value, "FATWOOD_REBUILD and FATWOOD_NO_COMPILE are both 1; unset one of them");
  }
  if (const std::string size = variable(environment, "FATWOOD_CACHE_SIZE"); !size.empty()) {
    options.store_limit = parse_size(size, "FATWOOD_CACHE_SIZE");
  }
  options.remotes = remotes_from(environment);
  options.keys = Keys::from_environment(environment);
  // Such a machine would not take what it sends.
  for (RemoteAddress& remote : options.remotes)
    remote.read_only |= !options.keys.trusted.empty() && options.keys.secret.empty();
  options.ray_address = trim(variable(environment, "FATWOOD_RAY_ADDRESS"));
  // As in torch, a value that is not a number counts as none.
  options.jobs = static_cast<unsigned>(
      std::min(parse_number(variable(environment, "MAX_JOBS")).value_or(0), std::uint64_t{most_jobs}));
  return options;
}

bool BuildOptions::is_lazy(const Environment& environment) { return switch_value(environment, "FATWOOD_LAZY", false); }

bool BuildOptions::is_disabled(const Environment& environment) {
  return switch_value(environment, "FATWOOD_DISABLE", false);
}

bool BuildOptions::needs_local_build(const Environment& environment) {
  return switch_value(environment, "FATWOOD_NO_COMPILE", false) || switch_value(environment, "FATWOOD_VERIFY", false);
}

}  // namespace fatwood
