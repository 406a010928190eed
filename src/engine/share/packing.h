#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/share/shared_build.h"
#include "remote/blob_id.h"

namespace fatwood {

// A shared build on its way between stores: a small manifest, which names its product and its input lists by SHA-256.

using PutPart = std::function<void(const BlobId&, std::string_view bytes)>;
// Must check the SHA-256, and throw if it does not have the part.
using GetPart = std::function<std::string(const BlobId&)>;

// Hands over the parts and returns the manifest. Nothing if one has been pruned.
[[nodiscard]] std::optional<std::string> pack(const Store& store, const SharedBuild& shared, const PutPart& put);

// The methods throw Error(damaged). They fetch only what the store lacks.
class BuildManifest {
 public:
  explicit BuildManifest(std::string_view bytes);

  [[nodiscard]] const SharedBuild& shared() const { return build_; }

  void unpack_inputs(const Store& store, const GetPart& get);
  // Afterwards the store has the shared build.
  void unpack_product(const Store& store, const GetPart& get) const;

 private:
  SharedBuild build_;
  BlobId product_;
  std::vector<BlobId> inputs_;
};

}  // namespace fatwood
