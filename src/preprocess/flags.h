#pragma once

#include <string>
#include <vector>

#include "preprocess/preprocess.h"

namespace fatwood::preprocess {

// A job's flags, sorted by what they mean for a saved header.
struct Flags {
  Arguments whole;      // all that a whole preprocess gets
  Arguments shared;     // those without the next two
  Arguments per_build;  // -D of the macros below
  Arguments forced;     // the operands of -include
  std::vector<std::string> per_build_macros;

  // `shared` without -I and -iquote. Those count only by what is found through them.
  Arguments key;
  bool has_sources_macros = false;  // among those per build
  bool quote_folders = false;
  std::string unknown;  // the first flag whose effect on a saved header is not known
};

// The macros that `source` spells are taken to be its own, and per build.
[[nodiscard]] Flags sort_flags(const PreprocessJob& job, std::string_view source);

}  // namespace fatwood::preprocess
