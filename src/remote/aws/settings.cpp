#include "remote/aws/settings.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace fatwood::aws {
namespace {

Profiles read_sections(std::string path, const char* usual_name, const Environment& environment) {
  if (path.empty()) path = std::string("~/.aws/") + usual_name;
  const fs::path home = variable(environment, on_windows ? "USERPROFILE" : "HOME");
  if (path.starts_with("~/")) path = (home.empty() ? home_folder() : home) / path.substr(2);
  return parse_sections(try_read_file(path).value_or(""));
}

Profile section_of(const Profiles& sections, const std::string& title) {
  const auto found = sections.find(title);
  return found == sections.end() ? Profile() : found->second;
}

std::string first_of(std::initializer_list<std::string> values) {
  for (const std::string& value : values) {
    if (!value.empty()) return value;
  }
  return {};
}

}  // namespace

Profiles parse_sections(std::string_view text) {
  Profiles sections;
  Profile* section = nullptr;
  std::string parent;
  for (const std::string_view whole : split(without_byte_order_mark(text), '\n')) {
    const std::string_view line = trim(whole);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    if (line[0] == '[') {
      section = &sections[std::string(trim(line.substr(1, line.find(']') - 1)))];
      parent.clear();
    } else if (const std::size_t equals = line.find('='); section != nullptr && equals != std::string_view::npos) {
      const std::string name = lower_case(trim(line.substr(0, equals)));
      const std::string_view value = trim(line.substr(equals + 1));
      const bool is_nested = !parent.empty() && (whole[0] == ' ' || whole[0] == '\t');
      (*section)[is_nested ? parent + '.' + name : name] = value;
      if (!is_nested) parent = value.empty() ? name : "";
    }
  }
  return sections;
}

Settings::Settings(Environment environment)
    : environment_(std::move(environment)),
      config_(read_sections(variable(environment_, "AWS_CONFIG_FILE"), "config", environment_)),
      credentials_(read_sections(variable(environment_, "AWS_SHARED_CREDENTIALS_FILE"), "credentials", environment_)),
      name_(first_of({variable(environment_, "AWS_PROFILE"), "default"})) {
  if (name_ != "default" && !config_.contains("profile " + name_) && !credentials_.contains(name_)) {
    throw Error(ErrorKind::bad_value, fmt::format("AWS's files have no profile '{}'; check AWS_PROFILE", name_));
  }
}

Profile Settings::profile(const std::string& name) const {
  Profile all = section_of(credentials_, name);
  all.merge(section_of(config_, "profile " + name));
  if (name == "default") all.merge(section_of(config_, name));
  return all;
}

std::string Settings::region() const {
  const std::string region =
      first_of({variable(environment_, "AWS_REGION"), variable(environment_, "AWS_DEFAULT_REGION"),
                profile(name_)["region"], "us-east-1"});
  // It becomes part of a host's name.
  if (lower_case(region).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos)
    return region;
  throw Error(ErrorKind::bad_value, fmt::format("'{}' is no region; check AWS_REGION", region));
}

std::string Settings::authorities() const {
  return first_of({variable(environment_, "AWS_CA_BUNDLE"), profile(name_)["ca_bundle"]});
}

std::string Settings::own_endpoint(const std::string& service) const {
  Profile own = profile(name_);
  std::string url = first_of(
      {service == "s3" ? variable(environment_, "AWS_ENDPOINT_URL_S3") : variable(environment_, "AWS_ENDPOINT_URL_STS"),
       variable(environment_, "AWS_ENDPOINT_URL"),
       section_of(config_, "services " + own["services"])[service + ".endpoint_url"], own["endpoint_url"]});
  while (url.ends_with('/')) url.pop_back();
  if (url.empty() || url.starts_with("http://") || url.starts_with("https://")) return url;
  throw Error(ErrorKind::bad_value, fmt::format("the endpoint for {} is no http:// or https:// URL", service));
}

std::string Settings::usual_host(std::string_view service) const {
  return fmt::format("{}.{}.amazonaws.com{}", service, region(), region().starts_with("cn-") ? ".cn" : "");
}

}  // namespace fatwood::aws
