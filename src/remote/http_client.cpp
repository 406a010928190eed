#include "remote/http_client.h"

#include <fmt/format.h>

#include <thread>

#include "base/system.h"
#include "remote/libcurl.h"

namespace fatwood {
namespace {

constexpr std::uint64_t longest_explanation = 65536;
constexpr int most_attempts = 5;
constexpr std::chrono::milliseconds first_pause{50};
// Earlier releases leave the x-amz headers out of a signature.
constexpr unsigned first_libcurl_for_aws = 0x075600;

std::string first_variable(const Environment& environment, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::string value = variable(environment, name); !value.empty()) return value;
  }
  return {};
}

void pause_until(std::chrono::steady_clock::time_point end, const Cancellation& cancellation) {
  while (std::chrono::steady_clock::now() < end) {
    cancellation.throw_if_cancelled();
    std::this_thread::sleep_for(Cancellation::patience);
  }
}

}  // namespace

struct HttpClient::Attempt {
  using Clock = std::chrono::steady_clock;

  HttpClient& client;
  const Cancellation& cancellation;
  std::uint64_t most_bytes;
  HttpReply reply;
  CURLcode code = CURLE_OK;
  curl_off_t retry_after = 0;
  double seconds_to_connect = 0;
  curl_off_t moved = 0;
  Clock::time_point since = Clock::now();
  std::uint64_t moved_by_all_since = client.bytes_moved_;

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* context) noexcept {
    auto& attempt = *static_cast<Attempt*>(context);
    if (attempt.reply.body.size() + count > attempt.most_bytes) return 0;
    attempt.reply.body.append(bytes, count);
    return count;
  }

  // Requests share the line, so their speed counts together.
  static int should_stop(void* context, curl_off_t, curl_off_t down, curl_off_t, curl_off_t up) noexcept {
    auto& attempt = *static_cast<Attempt*>(context);
    const curl_off_t more = down + up - std::exchange(attempt.moved, down + up);
    const std::uint64_t all = attempt.client.bytes_moved_ += std::max<curl_off_t>(more, 0);
    const unsigned timeout = attempt.client.address_.timeout_seconds;
    if (Clock::now() - attempt.since >= std::chrono::seconds(timeout)) {
      if (all - std::exchange(attempt.moved_by_all_since, all) < timeout * least_bytes_per_second) return 1;
      attempt.since = Clock::now();
    }
    return attempt.cancellation.cancelled() ? 1 : 0;
  }

  [[nodiscard]] bool may_pass() const {
    if (code == CURLE_OK) return reply.status == 429 || (reply.status / 100 == 5 && reply.status != 501);
    return code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR || code == CURLE_GOT_NOTHING ||
           code == CURLE_PARTIAL_FILE;
  }
};

// The variables are those of the curl program, in its order. The library reads none of them.
HttpClient::HttpClient(RemoteAddress address, std::string authorities)
    : address_(std::move(address)), authorities_(std::move(authorities)) {
  static_cast<void>(Libcurl::get());
  if (authorities_.empty()) authorities_ = variable(address_.environment, "CURL_CA_BUNDLE");
  if (!authorities_.empty()) return;
  authorities_ = variable(address_.environment, "SSL_CERT_FILE");
  authorities_folder_ = variable(address_.environment, "SSL_CERT_DIR");
}

std::string HttpClient::escaped(const std::string& text) {
  const Libcurl& curl = Libcurl::get();
  const std::unique_ptr<char, decltype(curl.free)> result(curl.easy_escape(nullptr, text.c_str(), 0), curl.free);
  if (!result) throw std::bad_alloc();
  return result.get();
}

std::shared_ptr<void> HttpClient::take_handle() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) idle_.emplace_back(Libcurl::get().easy_init(), Libcurl::get().easy_cleanup);
  std::shared_ptr<void> handle = std::move(idle_.back());
  idle_.pop_back();
  if (!handle) throw Error(ErrorKind::system, "libcurl does not start");
  return handle;
}

void HttpClient::perform(void* handle, const HttpRequest& request, Attempt& attempt) {
  const Libcurl& curl = Libcurl::get();
  const auto set = [&](CURLoption option, auto value) { curl.easy_setopt(handle, option, value); };
  std::unique_ptr<curl_slist, decltype(curl.slist_free_all)> headers{nullptr, curl.slist_free_all};
  for (const std::string& line : request.headers) headers.reset(curl.slist_append(headers.release(), line.c_str()));
  set(CURLOPT_HTTPHEADER, headers.get());
  // A proxy gets none of them when it is asked for a tunnel, but sees all of a plain request.
  set(CURLOPT_HEADEROPT, static_cast<long>(CURLHEADER_SEPARATE));
  // Otherwise libcurl would read the process's variables, which another thread may be changing.
  const Environment& variables = address_.environment;
  const std::string proxy = request.url.starts_with("https://")
                                ? first_variable(variables, {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})
                                : first_variable(variables, {"http_proxy", "all_proxy", "ALL_PROXY"});
  set(CURLOPT_PROXY, request.has_secret && is_loopback(request.url) ? "" : proxy.c_str());
  set(CURLOPT_NOPROXY, first_variable(variables, {"no_proxy", "NO_PROXY"}).c_str());
  if (!request.user.empty()) {
    set(CURLOPT_USERNAME, request.user.c_str());
    set(CURLOPT_PASSWORD, request.password.c_str());
  }
  if (!request.aws_scope.empty()) set(CURLOPT_AWS_SIGV4, ("aws:amz:" + request.aws_scope).c_str());
  if (!authorities_.empty()) set(CURLOPT_CAINFO, authorities_.c_str());
  if (!authorities_folder_.empty()) set(CURLOPT_CAPATH, authorities_folder_.c_str());
  if (request.method != "GET") {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set(CURLOPT_POSTFIELDS, request.body.data());
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  }
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(address_.timeout_seconds));
  // Twice, as it shares the line with others.
  if (request.is_brief) set(CURLOPT_TIMEOUT, 2 * static_cast<long>(address_.timeout_seconds));
  set(CURLOPT_WRITEFUNCTION, &Attempt::receive);
  set(CURLOPT_WRITEDATA, &attempt);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, &Attempt::should_stop);
  set(CURLOPT_XFERINFODATA, &attempt);
  attempt.code = curl.easy_perform(handle);
  curl.easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &attempt.reply.status);
  curl.easy_getinfo(handle, CURLINFO_RETRY_AFTER, &attempt.retry_after);
  curl.easy_getinfo(handle, CURLINFO_PRETRANSFER_TIME, &attempt.seconds_to_connect);
  curl.easy_reset(handle);
}

HttpReply HttpClient::send(const HttpRequest& request, const Cancellation& cancellation) {
  const Libcurl& curl = Libcurl::get();
  if (const auto* release = curl.version_info(CURLVERSION_FIRST);
      !request.aws_scope.empty() && release->version_num < first_libcurl_for_aws) {
    throw Error(ErrorKind::system,
                fmt::format("signing for S3 needs libcurl 7.86 or later, and this is {}; put a newer "
                            "one, such as conda-forge's, on LD_LIBRARY_PATH",
                            release->version));
  }
  const auto start = Attempt::Clock::now();
  const auto deadline = start + std::chrono::seconds(address_.timeout_seconds);
  std::shared_ptr<void> handle = take_handle();
  for (int count = 1;; ++count) {
    Attempt attempt{*this, cancellation, request.most_bytes + longest_explanation};
    perform(handle.get(), request, attempt);
    cancellation.throw_if_cancelled();
    // Partly by chance, so that many clients do not come back together.
    const auto usual = first_pause * (1 << (count - 1));
    const std::chrono::seconds asked(std::min<curl_off_t>(attempt.retry_after, address_.timeout_seconds));
    const auto next = Attempt::Clock::now() + asked + usual + usual * static_cast<int>(random_number() % 100) / 100;
    if (attempt.may_pass() && count < most_attempts && next < deadline) {
      pause_until(next, cancellation);
      continue;
    }
    if (attempt.code == CURLE_WRITE_ERROR) throw_too_large();
    if (attempt.code == CURLE_OPERATION_TIMEDOUT || attempt.code == CURLE_ABORTED_BY_CALLBACK) throw_too_slow(address_);
    if (attempt.code != CURLE_OK) {
      const bool is_unknown = attempt.code == CURLE_PEER_FAILED_VERIFICATION;
      throw Error(ErrorKind::system, fmt::format("{}{}", curl.easy_strerror(attempt.code),
                                                 is_unknown ? "; name a private authority in SSL_CERT_FILE" : ""));
    }
    // A server that cannot write may still be read.
    if (attempt.may_pass() &&
        (request.method == "GET" || (attempt.reply.status != 500 && attempt.reply.status != 507))) {
      throw RemoteOutage(fmt::format("it keeps answering with HTTP status {}", attempt.reply.status));
    }
    latency_.add(std::chrono::duration<double>(Attempt::Clock::now() - start).count() - attempt.seconds_to_connect);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(handle));
    return std::move(attempt.reply);
  }
}

}  // namespace fatwood
