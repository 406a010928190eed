#include "build/sharing/exchange.h"

#include "build/keys.h"
#include "build/sharing/bundle.h"
#include "build/sharing/portable.h"

namespace fatwood {

std::vector<std::string> describe_compilers(const Request& request, const BuildOptions& options) {
  const Store store(options.store);
  std::vector<std::string> lines;
  for (const Stamp& stamp : visible_compilers(request)) {
    lines.push_back(fs::path(stamp.path).filename().native() + ' ' +
                    store.content_of(stamp.path).value_or(Digest()).hex());
  }
  return lines;
}

std::string bundle_of(const Request& request, const BuildOptions& options) {
  const auto result = find_fresh(request, options);
  const Store store(result ? result->store : options.store);
  std::vector<Parcel> parcels = stored_parcels(store, PortableRequest(request, options).key);
  std::erase_if(parcels, [&](const Parcel& parcel) { return !result || parcel.product != result->digest; });
  std::string bundle;
  write_bundle(store, parcels, [&](std::string_view bytes) { bundle += bytes; });
  return bundle;
}

void import_bundle(std::string_view bundle, const BuildOptions& options) { read_bundle(Store(options.store), bundle); }

}  // namespace fatwood
