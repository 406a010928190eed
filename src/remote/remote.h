#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "remote/blob_id.h"
#include "remote/transport.h"

namespace fatwood {

// A shared store in bazel-remote's layout: cas/<SHA-256> has that content, and ac/<SHA-256 of a topic> lists files.
// For one thread. Methods throw what Transport throws, and Error(damaged) if what arrives is not what was asked for.
class Remote {
 public:
  Remote(const RemoteAddress& address, const Cancellation& cancellation);

  [[nodiscard]] std::optional<std::string> get(const BlobId& file);
  void put(const BlobId& file, std::string_view bytes);

  // The newest first.
  [[nodiscard]] std::vector<BlobId> list(std::string_view topic);
  // The list is read and then written, so one of two additions at the same moment may be lost.
  void add_to_list(std::string_view topic, const BlobId& file);

 private:
  std::unique_ptr<Transport> transport_;
};

}  // namespace fatwood
