#include "sdk/compilers.h"

#include "base/files.h"
#include "base/text.h"
#include "flags/shell_text.h"

namespace fatwood {

Arguments tool_words(const Environment& environment, const std::string& name) {
  const std::string value = variable(environment, name);
  if (contains(fs::path(value).native(), "/") && can_execute(value)) return {value};
  return flag_words({&value, 1}, {environment});
}

Arguments cxx_command(const Environment& environment) {
  const Arguments named = tool_words(environment, "CXX");
  return named.empty() ? Arguments{"c++"} : named;
}

Arguments nvcc_host_flags(const Environment& environment) {
  Arguments flags = tool_words(environment, "CC");
  if (!flags.empty()) flags.insert(flags.begin(), "-ccbin");
  return flags;
}

Arguments nvcc_host_command(const Environment& environment) {
  Arguments host = tool_words(environment, "CC");
  if (host.empty()) host = {variable(environment, "NVCC_CCBIN")};
  if (host[0].empty()) return {"gcc"};
  std::error_code absent;
  if (fs::is_directory(host[0], absent)) host[0] += "/gcc";
  return host;
}

Arguments chosen_device_compiler(const Environment& environment) { return tool_words(environment, "PYTORCH_NVCC"); }

}  // namespace fatwood
