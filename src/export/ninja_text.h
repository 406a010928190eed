#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "plan/request.h"

namespace fatwood {

// Text as a ninja file spells it, as a value and as a path. Both throw Error(bad_value) if it has no way to.
[[nodiscard]] std::string ninja_value(std::string_view text);
[[nodiscard]] std::string ninja_path(std::string_view path);

struct NinjaExport {
  std::string text;
  std::vector<GeneratedFile> sources;  // copies of the request's generated files, which the text names
};

// A ninja file that builds the request into `output` with plain compiler calls, wherever ninja runs. Both paths must be
// absolute. Throws Error(bad_value) for text that ninja has no way to spell.
[[nodiscard]] NinjaExport export_for_ninja(const Request& request, const fs::path& objects_folder,
                                           const fs::path& output);

}  // namespace fatwood
