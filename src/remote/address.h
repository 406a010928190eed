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
  std::string token;               // empty if it gets none
  std::string withheld;            // why it is not sent a token or password that is set, and what to do about that
  bool passes_over_proxy = false;  // one is set for it, but would see its token or password
  unsigned timeout_seconds = 5;

  [[nodiscard]] bool is_url() const { return !fs::path(location).is_absolute(); }
  [[nodiscard]] bool is_on_this_machine() const;
  [[nodiscard]] bool has_credentials() const { return !token.empty() || shown() != location; }
  // For messages: without the password that a URL may have.
  [[nodiscard]] std::string shown() const;
};

// Throws Error(bad_value), which quotes nothing from the variable, as any part of it may be a secret.
[[nodiscard]] std::vector<RemoteAddress> remotes_from(const Environment& environment);

}  // namespace fatwood
