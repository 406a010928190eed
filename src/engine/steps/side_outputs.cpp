#include "engine/steps/side_outputs.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "flags/summary.h"

namespace fatwood {

ObjectStandIn::ObjectStandIn(const fs::path& usual) {
  // GCC before 11 takes at most three letters for a suffix.
  do {
    path_ = fs::path(usual).replace_extension(unique_name().substr(0, 3));
  } while (!create_new_file(path_));
}

ObjectStandIn::~ObjectStandIn() {
  std::error_code absent;
  fs::remove(path_, absent);
}

std::vector<SideOutput> store_side_outputs(const std::set<std::string>& written, const Arguments& stems,
                                           const Arguments& flags, const fs::path& working_directory,
                                           const Store& store) {
  std::vector<SideOutput> outputs;
  std::string said;
  // Each compile adds its times to these, so an old copy must not replace them.
  Arguments logs = values_of(flags, {"-time"}, Dialect::nvcc);
  append(logs, values_of(flags, {"-fproc-stat-report="}));
  for (const std::string& path : written) {
    const auto identity = identify(path.c_str());
    if (!identity || identity->type != FileType::regular) continue;
    if (said.empty()) said = with_response_text(flags, working_directory);
    const std::string name = fs::path(path).filename();
    const auto starts_name = [&](const std::string& stem) { return name.starts_with(stem); };
    if (std::ranges::count(logs, name, [](const std::string& log) -> std::string { return fs::path(log).filename(); }) >
        0)
      continue;
    if (std::ranges::any_of(stems, starts_name) || contains(said, name)) {
      outputs.push_back({path, store.put_blob(read_file(path))});
    }
  }
  return outputs;
}

}  // namespace fatwood
