#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/environment.h"

namespace fatwood::aws {

using Profile = std::map<std::string, std::string>;
using Profiles = std::map<std::string, Profile>;

// The sections of a `config` or `credentials` file, by their whole titles. A setting that is indented below another has
// both names, as in "s3.endpoint_url".
[[nodiscard]] Profiles parse_sections(std::string_view text);

// What AWS's variables say, and otherwise its files.
class Settings {
 public:
  // Throws Error(bad_value) if the chosen profile is in neither file.
  explicit Settings(Environment environment);

  [[nodiscard]] const Environment& environment() const { return environment_; }
  [[nodiscard]] const std::string& profile_name() const { return name_; }
  // Empty if there is none of that name.
  [[nodiscard]] Profile profile(const std::string& name) const;

  [[nodiscard]] std::string region() const;
  [[nodiscard]] std::string authorities() const;
  // Of "s3" or "sts", with no slash at the end. Empty unless one is configured. Throws Error(bad_value).
  [[nodiscard]] std::string own_endpoint(const std::string& service) const;
  // Such as s3.us-east-1.amazonaws.com.
  [[nodiscard]] std::string usual_host(std::string_view service) const;

 private:
  Environment environment_;
  Profiles config_;
  Profiles credentials_;
  std::string name_;
};

}  // namespace fatwood::aws
