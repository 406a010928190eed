#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "build/sharing/parcel.h"
#include "remote/reference.h"

namespace fatwood {

// A parcel on its way between stores: a small label, which names its product and its input lists by SHA-256.

using PutPart = std::function<void(const Reference&, std::string_view bytes)>;
// Must check the SHA-256, and throw if it does not have the part.
using GetPart = std::function<std::string(const Reference&)>;

// Hands over the parts and returns the label. Nothing if one has been pruned.
[[nodiscard]] std::optional<std::string> pack(const Store& store, const Parcel& parcel, const PutPart& put);

// The methods throw Error(damaged). They fetch only what the store lacks.
class Label {
 public:
  explicit Label(std::string_view bytes);

  [[nodiscard]] const Parcel& parcel() const { return parcel_; }

  void unpack_inputs(const Store& store, const GetPart& get);
  // Afterwards the store has the parcel.
  void unpack_product(const Store& store, const GetPart& get) const;

 private:
  Parcel parcel_;
  Reference product_;
  std::vector<Reference> inputs_;
};

}  // namespace fatwood
