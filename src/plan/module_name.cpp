#include "plan/module_name.h"

#include <algorithm>

namespace fatwood {
namespace {

constexpr std::string_view version_mark = "_v";

void rename_if_starts_with(std::string_view start, Request& request, std::string_view name) {
  for (Source& source : request.sources) {
    const auto flag = std::ranges::find_if(source.flags, [](const auto& word) { return !!module_name_in(word); });
    if (flag != source.flags.end() && module_name_in(*flag)->starts_with(start)) *flag = module_name_flag(name);
  }
}

}  // namespace

std::string module_name_flag(std::string_view name) {
  return "-D" + std::string(module_name_macro).append("=").append(name);
}

std::optional<std::string_view> module_name_in(std::string_view flag) {
  const std::string start = module_name_flag("");
  return flag.starts_with(start) ? std::optional(flag.substr(start.size())) : std::nullopt;
}

std::string versioned_name(std::string_view name, unsigned version) {
  return version == 0 ? std::string(name) : std::string(name).append(version_mark) + std::to_string(version);
}

void rename_module(Request& request, std::string_view name) {
  if (request.product != Product::program) rename_if_starts_with("", request, name);
}

bool has_later_version(const Request& request) {
  const std::string start = module_name_flag(request.name + std::string(version_mark));
  const auto is_later = [&](const std::string& flag) { return flag.starts_with(start); };
  return !request.sources.empty() && std::ranges::any_of(request.sources[0].flags, is_later);
}

void rename_to_first_version(Request& request) {
  rename_if_starts_with(request.name + std::string(version_mark), request, request.name);
}

}  // namespace fatwood
