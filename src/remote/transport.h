#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "remote/address.h"

namespace fatwood {

// A remote did not answer in time.
class RemoteTimeout : public Error {
 public:
  explicit RemoteTimeout(const std::string& message) : Error(ErrorKind::system, message) {}
};

// Moves files to and from a remote, for one thread. Failures are Error(system) or Error(interrupted), and do not name
// the file, so that the same trouble always reads the same.
class Transport {
 public:
  virtual ~Transport() = default;

  // Nothing if there is no such file. Throws Error(damaged) if it has more than `most_bytes`.
  [[nodiscard]] virtual std::optional<std::string> get(const std::string& name, std::uint64_t most_bytes) = 0;
  virtual void put(const std::string& name, std::string_view bytes) = 0;

 protected:
  [[noreturn]] static void throw_too_large() { throw Error(ErrorKind::damaged, "a file is larger than it should be"); }
};

[[nodiscard]] std::unique_ptr<Transport> make_folder_transport(const RemoteAddress& address);
// The cancellation must outlive the result.
[[nodiscard]] std::unique_ptr<Transport> make_http_transport(const RemoteAddress& address,
                                                             const Cancellation& cancellation);

}  // namespace fatwood
