#include "remote/address.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"

namespace fatwood {
namespace {

[[noreturn]] void refuse(const RemoteAddress& address, std::string_view problem) {
  throw Error(ErrorKind::bad_value, fmt::format("FATWOOD_REMOTE names '{}', {}", address.shown(), problem));
}

// Any text is the name of some folder, and a slip must not make one.
fs::path folder_of(const RemoteAddress& address, const Environment& environment) {
  const std::string& text = address.location;
  if (on_windows && text.rfind(':') == 1 && fs::path(text).is_absolute()) return text;
  if (contains(text, ":/") || contains(text, ",/") || contains(text, " /")) {
    refuse(address, "which looks like several remotes; separate them with ';'");
  }
  if (contains(text.substr(0, text.find('/')), ":"))
    refuse(address, "which needs http:// or https:// if it is a server");
  if (!text.starts_with("~/")) return fs::absolute(text);
  const fs::path home = variable(environment, "HOME");
  return (home.is_absolute() ? home : home_folder()) / text.substr(2);
}

void set_location(RemoteAddress& address, std::string_view text, const Environment& environment) {
  constexpr std::string_view file_scheme = "file://";
  if (text.starts_with(file_scheme)) text.remove_prefix(file_scheme.size());
  while (text.size() > 1 && text.ends_with('/') && !text.ends_with("://")) text.remove_suffix(1);
  address.location = text;
  if (text.empty()) refuse(address, "which is empty; put a folder or a URL before the '|'");
  if (!contains(text, "://")) {
    address.location = folder_of(address, environment);
  } else if (!text.starts_with("http://") && !text.starts_with("https://")) {
    refuse(address, "which is neither a folder nor an http:// or https:// URL; separate several remotes with ';'");
  } else if (text.ends_with("://") || text.find("://") != text.rfind("://") || contains(text, ",/") ||
             text.find_first_of(" ?#") != std::string_view::npos) {
    refuse(address, "which needs one host and can have no space, '?' or '#'; separate several remotes with ';'");
  }
}

void set_option(RemoteAddress& address, std::string_view option, const Environment& environment) {
  constexpr std::uint64_t longest_timeout = 3600;
  const std::size_t equals = std::min(option.find('='), option.size());
  const std::string_view name = trim(option.substr(0, equals));
  const std::string value(trim(option.substr(std::min(equals + 1, option.size()))));
  if (option == "read-only") {
    address.read_only = true;
  } else if (name == "token-variable") {
    address.token = trim(variable(environment, value));
    if (address.token.empty()) refuse(address, "whose token-variable is not the name of a variable that is set");
  } else if (name == "timeout") {
    const std::uint64_t seconds = parse_number(value).value_or(0);
    if (seconds == 0 || seconds > longest_timeout) refuse(address, "whose timeout is not from 1 to 3600 seconds");
    address.timeout_seconds = static_cast<unsigned>(seconds);
  } else {
    refuse(address, "with an option that is not read-only, token-variable=NAME or timeout=SECONDS");
  }
}

}  // namespace

std::string RemoteAddress::shown() const {
  const std::size_t scheme = location.find("://");
  const std::size_t at = location.rfind('@');
  if (scheme == std::string::npos || at == std::string::npos || at < scheme) return location;
  return location.substr(0, scheme + 3) + location.substr(at + 1);
}

std::vector<RemoteAddress> remotes_from(const Environment& environment) {
  std::vector<RemoteAddress> addresses;
  const std::string items = replace_all(variable(environment, "FATWOOD_REMOTE"), "\n", ";");
  for (const std::string_view item : split(items, ';')) {
    if (trim(item).empty()) continue;
    const auto parts = split(item, '|');
    RemoteAddress& address = addresses.emplace_back();
    address.token = trim(variable(environment, "FATWOOD_REMOTE_TOKEN"));
    set_location(address, trim(parts[0]), environment);
    for (std::size_t index = 1; index < parts.size(); ++index) set_option(address, trim(parts[index]), environment);
    if (std::ranges::any_of(address.token, [](char letter) { return letter <= ' ' || letter > '~'; })) {
      refuse(address, "whose token has a character that HTTP does not allow");
    }
  }
  return addresses;
}

}  // namespace fatwood
