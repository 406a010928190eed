#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/binary.h"
#include "deps/fingerprint.h"
#include "store/upkeep.h"

namespace fatwood {

// A finished product with all that is needed to tell, in another folder or on another machine, whether a request would
// make the same. Its paths are those of the place where it was built.
struct SharedBuild {
  std::string name;
  Digest key;  // these three are the PortableRequest's
  Digest installation;
  std::vector<std::string> roots;
  Fingerprints compilers;      // those that the request's commands and PATH led to
  Fingerprints tools;          // all others, shared libraries, and what is no file
  std::vector<Digest> inputs;  // saved input lists
  Digest product;
  std::string warnings;
  bool imported = false;

  // The store does not keep these.
  std::vector<Digest> more_objects;  // of a single source, whose first is the product
  double seconds = 0;

  [[nodiscard]] std::vector<Digest> outputs() const;
};

inline constexpr std::string_view shared_build_records = "parcel";

void write_shared_build(BinaryWriter& writer, const SharedBuild& shared);
// Throws Error(damaged).
[[nodiscard]] SharedBuild read_shared_build(BinaryReader& reader);

// The newest first.
[[nodiscard]] std::vector<SharedBuild> stored_shared_builds(const Store& store, const Digest& key);
// False if the store had it already.
bool store_shared_build(const Store& store, const SharedBuild& shared);

// For a key under which a process has built a module a second time, and so as NAME_v1 or later.
void mark_later_version(const Store& store, const Digest& key);
[[nodiscard]] bool is_later_version(const Store& store, const Digest& key);

// Unchanged loads do not read shared builds, so they go when their products do and not by their own age.
Amount remove_shared_builds_without_products(const Store& store);

}  // namespace fatwood
