#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "remote/blob_id.h"
#include "remote/transport.h"

namespace fatwood {

// A shared store in bazel-remote's layout: cas/<SHA-256> has that content, and ac/<SHA-256 of a topic> lists entries.
// For any number of threads. Methods throw what Transport throws, and Error(damaged) if what arrives is not what was
// asked for.
class Remote {
 public:
  explicit Remote(const RemoteAddress& address);

  [[nodiscard]] std::optional<std::string> get(const BlobId& file, const Cancellation& cancellation);
  void put(const BlobId& file, std::string_view bytes, const Cancellation& cancellation);

  // Sealed entries, the newest first.
  [[nodiscard]] std::vector<std::string> list(std::string_view topic, const Cancellation& cancellation);
  // The list is read and then written, so one of two additions at the same moment may be lost.
  void add_to_list(std::string_view topic, std::string_view sealed, const Cancellation& cancellation);

  // The manifests in a list of version 1.
  [[nodiscard]] std::vector<BlobId> list_files(std::string_view topic, const Cancellation& cancellation);

  [[nodiscard]] double latency() const { return transport_->latency(); }

 private:
  [[nodiscard]] std::string get_list(std::string_view topic, const Cancellation& cancellation);

  std::unique_ptr<Transport> transport_;
};

}  // namespace fatwood
