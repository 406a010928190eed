#include "engine/share/temporary_paths.h"

#include <algorithm>
#include <array>

#include "base/cpp_text.h"
#include "base/text.h"

namespace fatwood {
namespace {

struct RandomName {
  std::string_view start;
  std::size_t letters;
};

// Of Python's tempfile, and of Rust's.
constexpr auto random_names = std::to_array<RandomName>({{"pip-install-", 8},
                                                         {"pip-wheel-", 8},
                                                         {"pip-req-build-", 8},
                                                         {"pip-build-env-", 8},
                                                         {"build-env-", 8},
                                                         {"build-via-sdist-", 8},
                                                         {"tmp", 8},
                                                         {".tmp", 6}});
constexpr auto installers_names =
    std::to_array<std::string_view>({"/pip-", "/build-env-?", "/build-via-sdist-?", "/sdists-v", "/builds-v"});
// pip unpacks each package into NAME_UUID.
constexpr std::size_t uuid_letters = 32;

}  // namespace

std::string without_random_names(std::string_view path) {
  std::string masked(path);
  bool is_below_pips = false;
  for (const std::string_view name : split(path, '/')) {
    const auto mask = [&](std::size_t start, std::size_t count) {
      masked.replace(name.data() - path.data() + start, count, count, '?');
    };
    if (is_below_pips && name.size() > uuid_letters && name[name.size() - uuid_letters - 1] == '_') {
      mask(name.size() - uuid_letters, uuid_letters);
    }
    // uv unpacks into sdists-vN/.../REVISION/src.
    const std::size_t end = name.data() - path.data() + name.size();
    if ((name.size() == 16 || name.size() == 21) && contains(path.substr(0, end), "/sdists-v") &&
        (end == path.size() || (std::string(path.substr(end)) + '/').starts_with("/src/"))) {
      mask(0, name.size());
    }
    for (const auto& [start, letters] : random_names) {
      if (name.starts_with(start) && leading_word(name.substr(start.size())).size() == letters)
        mask(start.size(), letters);
    }
    is_below_pips = name.starts_with("pip-");
  }
  return masked;
}

bool is_an_installers(std::string_view path) {
  const std::string masked = without_random_names(temporary_part(path));
  return std::ranges::any_of(installers_names, [&](std::string_view name) { return contains(masked, name); });
}

std::string_view temporary_part(std::string_view path) {
  const std::string masked = without_random_names(path);
  return masked == path ? std::string_view() : path.substr(0, masked.find('/', masked.rfind('?')));
}

}  // namespace fatwood
