#pragma once

#include <string>
#include <vector>

#include "base/path.h"
#include "base/process.h"

namespace fatwood {

// One item of FATWOOD_REMOTE.
struct RemoteAddress {
  std::string location;  // an absolute folder or a URL, with no slash at the end
  bool read_only = false;
  bool products_only = false;
  bool is_anonymous = false;       // whether requests to S3 go unsigned, whatever credentials there are
  bool allows_clear_text = false;  // for secrets
  std::string token;               // empty if it gets none
  std::string user;                // if not empty, the token is this user's password
  std::string withheld;            // why it is not sent a token or password that is set, and what to do about that
  bool passes_over_proxy = false;  // one is set for it, but would see its token or password
  unsigned timeout_seconds = 5;
  Environment environment;  // of a URL: the process's, changed by its options

  [[nodiscard]] bool is_s3() const { return location.starts_with("s3://"); }
  [[nodiscard]] bool is_url() const { return !fs::path(location).is_absolute(); }
  [[nodiscard]] bool is_on_this_machine() const;
  [[nodiscard]] bool has_credentials() const { return !token.empty() || shown() != location; }
  // For messages: without the password that a URL may have.
  [[nodiscard]] std::string shown() const;
};

// Whether the URL names this machine's loopback interface.
[[nodiscard]] bool is_loopback(std::string_view url);

// Throws Error(bad_value), which quotes nothing from the variable, as any part of it may be a secret.
[[nodiscard]] std::vector<RemoteAddress> remotes_from(const Environment& environment);

}  // namespace fatwood
