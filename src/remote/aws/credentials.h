#pragma once

#include <string>
#include <string_view>

#include "remote/aws/settings.h"
#include "remote/http_client.h"

namespace fatwood::aws {

struct Credentials {
  std::string key_id;  // empty for none
  std::string secret;
  std::string session_token;

  // Has libcurl sign the request, unless there are none.
  void add_to(HttpRequest& request, const std::string& region, std::string_view service) const;
};

// In the order of AWS's own tools. It asks no server but STS, and that only for a role that is named, so never a
// machine's metadata service. Throws Error, which quotes no secret.
[[nodiscard]] Credentials find_credentials(const Settings& settings, const RemoteAddress& address, HttpClient& client,
                                           const Cancellation& cancellation);

// The text of the first element of that name in one of AWS's answers, none of which has markup in it.
[[nodiscard]] std::string element_of(std::string_view xml, std::string_view name);

}  // namespace fatwood::aws
