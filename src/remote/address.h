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
  std::string token;
  unsigned timeout_seconds = 5;

  [[nodiscard]] bool is_url() const { return !fs::path(location).is_absolute(); }
  // For messages: without the password that a URL may have.
  [[nodiscard]] std::string shown() const;
};

// Throws Error(bad_value), which never quotes a token.
[[nodiscard]] std::vector<RemoteAddress> remotes_from(const Environment& environment);

}  // namespace fatwood
