#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/binary.h"
#include "deps/stamp.h"
#include "store/upkeep.h"

namespace fatwood {

// A finished product with all that is needed to tell, in another folder or on another machine, whether a request would
// make the same. Its paths are those of the place where it was built.
struct Parcel {
  std::string name;
  Digest key;  // these three are the PortableRequest's
  Digest installation;
  std::vector<std::string> roots;
  Stamps compilers;            // those that the request's commands and PATH led to
  Stamps tools;                // all others, shared libraries, and what is no file
  std::vector<Digest> inputs;  // saved input lists
  Digest product;
  std::string warnings;
  bool imported = false;
};

inline constexpr std::string_view parcel_records = "parcel";

void write_parcel(BinaryWriter& writer, const Parcel& parcel);
// Throws Error(damaged).
[[nodiscard]] Parcel read_parcel(BinaryReader& reader);

// The newest first.
[[nodiscard]] std::vector<Parcel> stored_parcels(const Store& store, const Digest& key);
// False if the store had it already.
bool store_parcel(const Store& store, const Parcel& parcel);

// Unchanged loads do not read parcels, so they go when their products do and not by their own age.
Amount remove_parcels_without_products(const Store& store);

}  // namespace fatwood
