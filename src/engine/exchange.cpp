#include "engine/exchange.h"

#include <algorithm>

#include "engine/cache/request_actions.h"
#include "engine/report/history.h"
#include "engine/share/bundle.h"
#include "engine/share/portable.h"
#include "plan/module_name.h"

namespace fatwood {

std::vector<std::string> describe_compilers(const Request& request, const BuildOptions& options) {
  const RequestActions actions(request, options);
  std::vector<std::string> lines;
  for (const Fingerprint& fingerprint : actions.compilers()) {
    lines.push_back(fs::path(fingerprint.subject).filename().native() + ' ' + fingerprint.state.hex());
  }
  return lines;
}

std::string bundle_of(const Request& request, const BuildOptions& options) {
  const auto result = find_fresh(request, options);
  const Store store(result ? result->store : options.store);
  std::vector<SharedBuild> builds = stored_shared_builds(store, PortableRequest(request, options).key);
  const auto is_other = [&](const SharedBuild& shared) { return !result || shared.product != result->digest; };
  // A product from another folder has had its paths changed, and is none of them.
  if (!result || !std::ranges::all_of(builds, is_other)) std::erase_if(builds, is_other);
  std::string bundle;
  write_bundle(store, builds, {}, [&](std::string_view bytes) { bundle += bytes; });
  return bundle;
}

void complete_builds(const std::vector<std::string>& names, const BuildOptions& options) {
  for (const History& history : read_histories(Store(options.store))) {
    Request request = history.request_for_now();
    const bool is_sound = history.error.empty() && identify(request.working_directory).has_value();
    const bool is_named = std::ranges::count(names, request.name) > 0;
    const bool is_lazy = !std::exchange(request.lazy_compiler, {}).empty();
    const bool is_wanted =
        is_lazy ? is_named || (names.empty() && is_sound) : is_named && is_sound && has_later_version(request);
    if (!is_wanted) continue;
    rename_to_first_version(request);
    static_cast<void>(build(request, options));
  }
}

void import_bundle(std::string_view bundle, const BuildOptions& options) {
  // It comes from a cluster that the caller has chosen, whose workers get no key.
  read_bundle(Store(options.store), bundle, {});
}

}  // namespace fatwood
