#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/share/shared_build.h"
#include "remote/blob_id.h"

namespace fatwood {

// Must check the SHA-256, and throw if it does not have the part.
using GetPart = std::function<std::string(const BlobId&)>;

// A shared build in a bundle or a remote of version 1: a manifest, which names its product and its input lists by
// SHA-256.
// The methods throw Error(damaged). They fetch only what the store lacks.
class BuildManifest {
 public:
  explicit BuildManifest(std::string_view bytes);

  [[nodiscard]] const SharedBuild& shared() const { return build_; }

  void unpack_inputs(const Store& store, const GetPart& get);
  void unpack_product(const Store& store, const GetPart& get) const;

 private:
  SharedBuild build_;
  BlobId product_;
  std::vector<BlobId> inputs_;
};

}  // namespace fatwood
