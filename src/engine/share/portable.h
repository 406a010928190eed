#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/digest.h"
#include "engine/options.h"
#include "plan/request.h"

namespace fatwood {

// A folder that a request names, and that may stand elsewhere for another user or on another machine.
struct Root {
  enum class Kind : std::uint8_t { own, headers, libraries, tools };

  std::string path;  // empty for a tool that is found on PATH
  Kind kind = Kind::own;
};

// A request with its folders taken out. Two that have the same key have roots that correspond by position.
struct PortableRequest {
  // Reads the sources, and starts no process.
  PortableRequest(const Request& request, const BuildOptions& options);

  std::vector<Root> roots;
  Digest key;
  // What else shapes the product, and counts only where there are compilers: how they are installed, and the rules of
  // this release.
  Digest installation;
};

// Whether the flags put paths into the product, as those for debuggers and sanitizers do.
[[nodiscard]] bool flags_record_paths(const Request& request);

}  // namespace fatwood
