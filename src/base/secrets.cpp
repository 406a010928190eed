#include "base/secrets.h"

#include <algorithm>

#include "base/text.h"

namespace fatwood {

std::vector<std::string> secret_variables(const Environment& environment) {
  std::vector<std::string> names = {"FATWOOD_REMOTE", "FATWOOD_REMOTE_TOKEN", "FATWOOD_SIGNING_KEY"};
  if (contains(variable(environment, "FATWOOD_REMOTE"), "s3://")) {
    append(names, {"AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"});
  }
  // Also from a list that has some other mistake in it, and so is refused.
  const std::string options = replace_all(replace_all(variable(environment, "FATWOOD_REMOTE"), ";", "|"), "\n", "|");
  for (const std::string_view option : split(options, '|')) {
    const auto sides = split(option, '=');
    if (sides.size() == 2 && trim(sides[0]) == "token-variable") names.emplace_back(trim(sides[1]));
  }
  std::erase_if(names, [&](const std::string& name) { return !environment.contains(name); });
  return names;
}

Environment without_secrets(Environment environment) {
  for (const std::string& name : secret_variables(environment)) environment.erase(name);
  return environment;
}

}  // namespace fatwood
