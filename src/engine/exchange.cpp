#include "engine/exchange.h"

#include <algorithm>

#include "engine/cache/request_actions.h"
#include "engine/share/bundle.h"
#include "engine/share/portable.h"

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
  write_bundle(store, builds, [&](std::string_view bytes) { bundle += bytes; });
  return bundle;
}

void import_bundle(std::string_view bundle, const BuildOptions& options) { read_bundle(Store(options.store), bundle); }

}  // namespace fatwood
