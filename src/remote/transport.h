#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "remote/address.h"

namespace fatwood {

// Transfers that are slower than this together, once the timeout has passed, are given up.
inline constexpr std::uint64_t least_bytes_per_second = 100'000;

// Trouble that costs time, and is likely to meet the next build too.
class RemoteOutage : public Error {
 public:
  explicit RemoteOutage(const std::string& trouble) : Error(ErrorKind::system, trouble) {}
};

[[noreturn]] inline void throw_too_slow(const RemoteAddress& address) {
  throw RemoteOutage("it is too slow for the timeout of " + std::to_string(address.timeout_seconds) + " s");
}

[[noreturn]] inline void throw_too_large() { throw Error(ErrorKind::damaged, "a file is larger than it should be"); }

// A list is nearly always far below its limit. Any other file is as large as its entry says.
[[nodiscard]] inline bool is_list(std::string_view name) { return !name.starts_with("cas/"); }

// Moves files to and from a remote, for any number of threads. Failures are Error(system) or Error(interrupted), and do
// not name the file, so that the same trouble always reads the same.
class Transport {
 public:
  virtual ~Transport() = default;

  // Nothing if there is no such file. Throws Error(damaged) if it has more than `most_bytes`.
  [[nodiscard]] virtual std::optional<std::string> get(const std::string& name, std::uint64_t most_bytes,
                                                       const Cancellation& cancellation) = 0;
  virtual void put(const std::string& name, std::string_view bytes, const Cancellation& cancellation) = 0;
  // Of a request on an open connection, in seconds.
  [[nodiscard]] virtual double latency() const = 0;
};

[[nodiscard]] std::unique_ptr<Transport> make_folder_transport(const RemoteAddress& address);
[[nodiscard]] std::unique_ptr<Transport> make_http_transport(const RemoteAddress& address);
[[nodiscard]] std::unique_ptr<Transport> make_s3_transport(const RemoteAddress& address);

}  // namespace fatwood
