#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "remote/latency.h"
#include "remote/transport.h"

namespace fatwood {

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  Arguments headers;
  std::string_view body;
  std::uint64_t most_bytes = 0;  // of the answer, besides a page that explains a status
  std::string user;              // with the password, for basic authentication or for the signature
  std::string password;
  std::string aws_scope;  // REGION:SERVICE, to sign it as AWS wants
  bool has_secret = false;
  bool is_brief = false;  // so that an answer which keeps coming is given up too
};

struct HttpReply {
  long status = 0;
  std::string body;

  [[nodiscard]] bool ok() const { return status / 100 == 2; }
};

// Keeps its connections between requests, for any number of threads. It follows no redirection, so it reaches the named
// servers alone.
class HttpClient {
 public:
  // `authorities` is a file of certificates that goes before those of the environment.
  explicit HttpClient(RemoteAddress address, std::string authorities = {});

  // Tries a few times, within the timeout, while the server is busy or drops the connection. Throws as Transport does.
  [[nodiscard]] HttpReply send(const HttpRequest& request, const Cancellation& cancellation);

  [[nodiscard]] double latency() const { return latency_.seconds(); }

  [[nodiscard]] static std::string escaped(const std::string& text);

 private:
  struct Attempt;

  [[nodiscard]] std::shared_ptr<void> take_handle();
  void perform(void* handle, const HttpRequest& request, Attempt& attempt);

  RemoteAddress address_;
  std::string authorities_;
  std::string authorities_folder_;
  std::atomic<std::uint64_t> bytes_moved_ = 0;
  Latency latency_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<void>> idle_;
};

}  // namespace fatwood
