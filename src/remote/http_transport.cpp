#include <fmt/format.h>

#include "remote/http_client.h"

namespace fatwood {
namespace {

class HttpTransport : public Transport {
 public:
  explicit HttpTransport(const RemoteAddress& address) : address_(address), client_(address) {}

  std::optional<std::string> get(const std::string& name, std::uint64_t most_bytes,
                                 const Cancellation& cancellation) override {
    HttpRequest request = request_for(name);
    request.most_bytes = most_bytes;
    request.is_brief = is_list(name);
    HttpReply reply = client_.send(request, cancellation);
    // A server in front of a bucket does not tell an absent file from a forbidden one.
    if (reply.status == 404 || (reply.status == 403 && address_.withheld.empty())) return std::nullopt;
    require_success(reply, "read");
    return std::move(reply.body);
  }

  void put(const std::string& name, std::string_view bytes, const Cancellation& cancellation) override {
    HttpRequest request = request_for(name);
    request.method = "PUT";
    request.headers.emplace_back("Content-Type: application/octet-stream");
    request.body = bytes;
    require_success(client_.send(request, cancellation), "write");
  }

  [[nodiscard]] double latency() const override { return client_.latency(); }

 private:
  [[nodiscard]] HttpRequest request_for(const std::string& name) const {
    HttpRequest request{.url = address_.location + '/' + name, .has_secret = address_.has_credentials()};
    if (address_.token.empty()) return request;
    if (address_.user.empty()) {
      request.headers = {"Authorization: Bearer " + address_.token};
    } else {
      request.user = address_.user;
      request.password = address_.token;
    }
    return request;
  }

  void require_success(const HttpReply& reply, std::string_view action) const {
    if (reply.ok()) return;
    std::string message = fmt::format("it answers a {} with HTTP status {}", action, reply.status);
    if (reply.status / 100 == 4 && !address_.withheld.empty()) {
      message += "; " + address_.withheld;
    } else if (reply.status == 401 || reply.status == 403) {
      message += "; check FATWOOD_REMOTE_TOKEN";
      if (address_.user.empty()) message += ", and add |user=NAME to its address if that is a password";
    }
    if (action == "write" && reply.status / 100 == 4)
      message += "; if it takes no writes, add |read-only to its address";
    throw Error(ErrorKind::system, message);
  }

  RemoteAddress address_;
  HttpClient client_;
};

}  // namespace

std::unique_ptr<Transport> make_http_transport(const RemoteAddress& address) {
  return std::make_unique<HttpTransport>(address);
}

}  // namespace fatwood
