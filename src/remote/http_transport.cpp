#include <fmt/format.h>

#include <vector>

#include "remote/libcurl.h"
#include "remote/transport.h"

namespace fatwood {
namespace {

constexpr long not_found = 404;
// Enough for any page that explains a status.
constexpr std::uint64_t longest_explanation = 65536;

struct Reply {
  std::uint64_t most_bytes = 0;
  std::string body;
  long status = 0;
};

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* context) noexcept {
  auto& reply = *static_cast<Reply*>(context);
  if (reply.body.size() + count > reply.most_bytes) return 0;
  reply.body.append(bytes, count);
  return count;
}

int should_stop(void* cancellation, curl_off_t, curl_off_t, curl_off_t, curl_off_t) noexcept {
  return static_cast<const Cancellation*>(cancellation)->cancelled() ? 1 : 0;
}

// Keeps its connection between requests. It follows no redirection, so the token goes to the named server alone.
class HttpTransport : public Transport {
 public:
  HttpTransport(RemoteAddress address, const Cancellation& cancellation)
      : address_(std::move(address)), cancellation_(cancellation) {
    if (!handle_) throw Error(ErrorKind::system, "libcurl does not start");
    std::vector<std::string> lines = {"Content-Type: application/octet-stream"};
    if (!address_.token.empty()) lines.push_back("Authorization: Bearer " + address_.token);
    for (const std::string& line : lines) headers_.reset(curl_.slist_append(headers_.release(), line.c_str()));
    set(CURLOPT_HTTPHEADER, headers_.get());
    // A proxy gets none of them when it is asked for a tunnel, but sees all of a plain request.
    set(CURLOPT_HEADEROPT, static_cast<long>(CURLHEADER_SEPARATE));
    if (address_.has_credentials() && address_.is_on_this_machine()) set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(address_.timeout_seconds));
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(address_.timeout_seconds));
    set(CURLOPT_LOW_SPEED_LIMIT, static_cast<long>(least_bytes_per_second));
    set(CURLOPT_WRITEFUNCTION, &receive);
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFOFUNCTION, &should_stop);
    set(CURLOPT_XFERINFODATA, &cancellation_);
  }

  std::optional<std::string> get(const std::string& name, std::uint64_t most_bytes) override {
    set(CURLOPT_HTTPGET, 1L);
    Reply reply = exchange("GET", name, most_bytes);
    if (reply.status == not_found) return std::nullopt;
    require_success(reply.status, "read");
    return std::move(reply.body);
  }

  void put(const std::string& name, std::string_view bytes) override {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(bytes.size()));
    set(CURLOPT_POSTFIELDS, bytes.data());  // NOLINT(bugprone-suspicious-stringview-data-usage): the size is set
    require_success(exchange("PUT", name, 0).status, "write");
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_.easy_setopt(handle_.get(), option, value);
  }

  Reply exchange(const char* method, const std::string& name, std::uint64_t most_bytes) {
    Reply reply{.most_bytes = most_bytes + longest_explanation};
    set(CURLOPT_CUSTOMREQUEST, method);
    set(CURLOPT_URL, (address_.location + '/' + name).c_str());
    set(CURLOPT_WRITEDATA, &reply);
    const CURLcode code = curl_.easy_perform(handle_.get());
    cancellation_.throw_if_cancelled();
    if (code == CURLE_WRITE_ERROR) throw_too_large();
    if (code == CURLE_OPERATION_TIMEDOUT) throw RemoteTimeout(address_);
    if (code != CURLE_OK) throw Error(ErrorKind::system, curl_.easy_strerror(code));
    curl_.easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &reply.status);
    return reply;
  }

  void require_success(long status, std::string_view action) const {
    if (status / 100 == 2) return;
    std::string message = fmt::format("it answers a {} with HTTP status {}", action, status);
    if (status / 100 == 4 && !address_.withheld.empty()) {
      message += "; " + address_.withheld;
    } else if (status == 401 || status == 403) {
      message += "; check FATWOOD_REMOTE_TOKEN";
    }
    if (action == "write" && status / 100 == 4) message += "; if it takes no writes, add |read-only to its address";
    throw Error(ErrorKind::system, message);
  }

  const Libcurl& curl_ = Libcurl::get();
  RemoteAddress address_;
  const Cancellation& cancellation_;
  std::unique_ptr<curl_slist, decltype(curl_.slist_free_all)> headers_{nullptr, curl_.slist_free_all};
  std::unique_ptr<CURL, decltype(curl_.easy_cleanup)> handle_{curl_.easy_init(), curl_.easy_cleanup};
};

}  // namespace

std::unique_ptr<Transport> make_http_transport(const RemoteAddress& address, const Cancellation& cancellation) {
  return std::make_unique<HttpTransport>(address, cancellation);
}

}  // namespace fatwood
