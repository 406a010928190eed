#include "build/sharing/exchange.h"

#include <algorithm>

#include "build/keys.h"
#include "build/sharing/bundle.h"
#include "build/sharing/portable.h"

namespace fatwood {

std::vector<std::string> describe_compilers(const Request& request, const BuildOptions& options) {
  const RequestKeys keys(request, options);
  std::vector<std::string> lines;
  for (const Stamp& stamp : keys.compilers()) {
    lines.push_back(fs::path(stamp.subject).filename().native() + ' ' + stamp.state.hex());
  }
  return lines;
}

std::string bundle_of(const Request& request, const BuildOptions& options) {
  const auto result = find_fresh(request, options);
  const Store store(result ? result->store : options.store);
  std::vector<Parcel> parcels = stored_parcels(store, PortableRequest(request, options).key);
  const auto is_other = [&](const Parcel& parcel) { return !result || parcel.product != result->digest; };
  // A product from another folder has had its paths changed, and is none of them.
  if (!result || !std::ranges::all_of(parcels, is_other)) std::erase_if(parcels, is_other);
  std::string bundle;
  write_bundle(store, parcels, [&](std::string_view bytes) { bundle += bytes; });
  return bundle;
}

void import_bundle(std::string_view bundle, const BuildOptions& options) { read_bundle(Store(options.store), bundle); }

}  // namespace fatwood
