#pragma once

#include <string>
#include <vector>

#include "base/environment.h"

namespace fatwood {

// Ed25519 keys, as bytes. They are written NAME:BASE64, as Nix writes its own.
struct Keys {
  std::string secret;                // signs what is sent; empty for none
  std::vector<std::string> trusted;  // if there are any, nothing else is taken

  // The secret key's public half is trusted too. Otherwise a builder would sign what it has made of anybody's results.
  // Throws Error(bad_value), which quotes no key.
  [[nodiscard]] static Keys from_environment(const Environment& environment);
};

[[nodiscard]] std::string public_half(std::string_view secret_key);

}  // namespace fatwood
