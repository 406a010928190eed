#include <fmt/format.h>

#include <exception>

#include "base/text.h"
#include "remote/aws/credentials.h"
#include "remote/blob_id.h"

namespace fatwood {
namespace aws {
namespace {

// Those of a role last a quarter of an hour at least.
constexpr std::chrono::minutes credentials_life{10};

std::string url_of(const RemoteAddress& address, const Settings& settings) {
  const std::string path = address.location.substr(std::string_view("s3://").size());
  const std::string_view bucket = split(path, '/')[0];
  if (const std::string endpoint = settings.own_endpoint("s3"); !endpoint.empty()) return endpoint + '/' + path;
  // The certificate does not cover a name with dots.
  if (contains(bucket, ".")) return fmt::format("https://{}/{}", settings.usual_host("s3"), path);
  return fmt::format("https://{}.{}{}", bucket, settings.usual_host("s3"), path.substr(bucket.size()));
}

class S3Transport : public Transport {
 public:
  explicit S3Transport(const RemoteAddress& address)
      : address_(address), settings_(address.environment), client_(address, settings_.authorities()) {}

  std::optional<std::string> get(const std::string& name, std::uint64_t most_bytes,
                                 const Cancellation& cancellation) override {
    HttpRequest request{.url = url_ + '/' + name, .most_bytes = most_bytes, .is_brief = is_list(name)};
    HttpReply reply = send(request, cancellation);
    if (reply.ok()) return std::move(reply.body);
    // Whoever may not list the bucket is denied an absent key.
    const std::string code = element_of(reply.body, "Code");
    if (reply.status == 404 && code != "NoSuchBucket") return std::nullopt;
    if (reply.status == 403 && (code.empty() || code == "AccessDenied")) return std::nullopt;
    throw_refusal(request, reply);
  }

  void put(const std::string& name, std::string_view bytes, const Cancellation& cancellation) override {
    HttpRequest request{.method = "PUT",
                        .url = url_ + '/' + name,
                        .headers = {"Content-Type: application/octet-stream"},
                        .body = bytes};
    if (const HttpReply reply = send(request, cancellation); !reply.ok()) throw_refusal(request, reply);
  }

  [[nodiscard]] double latency() const override { return client_.latency(); }

 private:
  // Of all who wait for them, only the first meets a failure.
  Credentials credentials(const Cancellation& cancellation) {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    if (address_.is_anonymous || std::chrono::steady_clock::now() < renewal_) return credentials_;
    try {
      credentials_ = find_credentials(settings_, address_, client_, cancellation);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::interrupted) failure_ = std::current_exception();
      throw;
    }
    renewal_ = std::chrono::steady_clock::now() + credentials_life;
    return credentials_;
  }

  HttpReply send(HttpRequest& request, const Cancellation& cancellation) {
    const Credentials own = credentials(cancellation);
    if (!own.session_token.empty() && url_.starts_with("http://") && !is_loopback(url_) &&
        !address_.allows_clear_text) {
      throw Error(ErrorKind::system,
                  "its session token was not sent, as http:// would show it to the network; use "
                  "https://, or add |insecure to its address");
    }
    own.add_to(request, region_, "s3");
    if (!request.user.empty()) request.headers.push_back("x-amz-content-sha256: " + BlobId::to(request.body).sha256);
    return client_.send(request, cancellation);
  }

  [[noreturn]] static void throw_refusal(const HttpRequest& request, const HttpReply& reply) {
    const bool is_write = request.method == "PUT";
    const std::string code = element_of(reply.body, "Code").substr(0, 64);
    std::string advice;
    if (reply.status / 100 == 3 || code == "AuthorizationHeaderMalformed") {
      advice = "; name the bucket's region in AWS_REGION";
    } else if (code == "NoSuchBucket") {
      advice = "; make the bucket";
    } else if (reply.status / 100 == 4) {
      advice = request.user.empty() ? "; no credentials were sent, so set AWS's variables or AWS_PROFILE"
                                    : "; check AWS's credentials";
      if (is_write) advice += ", or add |read-only to its address";
    }
    throw Error(ErrorKind::system, fmt::format("it answers a {} with HTTP status {}{}{}{}", is_write ? "write" : "read",
                                               reply.status, code.empty() ? "" : ", ", code, advice));
  }

  RemoteAddress address_;
  Settings settings_;
  std::string url_ = url_of(address_, settings_);
  std::string region_ = settings_.region();
  HttpClient client_;
  std::mutex mutex_;  // guards the rest
  Credentials credentials_;
  std::chrono::steady_clock::time_point renewal_ = std::chrono::steady_clock::time_point::min();
  std::exception_ptr failure_;
};

}  // namespace
}  // namespace aws

std::unique_ptr<Transport> make_s3_transport(const RemoteAddress& address) {
  return std::make_unique<aws::S3Transport>(address);
}

}  // namespace fatwood
