#include "remote/address.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/text.h"

namespace fatwood {
namespace {

[[noreturn]] void refuse(std::string_view problem) { throw Error(ErrorKind::bad_value, std::string(problem)); }

// A remote as it is written, before it is known which gets the common token.
struct Item {
  RemoteAddress address;
  std::string token_variable;
};

// The host and port of a URL.
std::string_view server_of(std::string_view url) {
  const std::string_view authority = split(url.substr(url.find("://") + 3), '/')[0];
  return authority.substr(authority.rfind('@') + 1);
}

// Where the port's colon is, or else the end.
std::size_t end_of_host(std::string_view server) {
  return std::min(server.find(':', server.starts_with('[') ? server.find(']') : 0), server.size());
}

// A password with a bare '/', ';' or '|' ends the URL early, and its start would be taken for a port.
bool has_valid_port(std::string_view url) {
  const std::string_view server = server_of(url);
  return end_of_host(server) == server.size() || parse_number(server.substr(end_of_host(server) + 1)).has_value();
}

// Any text is the name of some folder, and a slip must not make one.
fs::path folder_of(const RemoteAddress& address, const Environment& environment) {
  const std::string& text = address.location;
  if (on_windows && text.rfind(':') == 1 && fs::path(text).is_absolute()) return text;
  if (contains(text, ":/") || contains(text, ",/") || contains(text, " /")) {
    refuse("which looks like several remotes; separate them with ';'");
  }
  if (contains(text.substr(0, text.find('/')), ":")) refuse("which needs http:// or https:// if it is a server");
  if (contains(text.substr(0, text.find('/')), "@")) {
    refuse("which looks like the end of a URL; in a password write ';' as %3B, or put ./ before a folder");
  }
  if (!text.starts_with("~/")) return fs::absolute(text);
  const fs::path home = variable(environment, "HOME");
  return (home.is_absolute() ? home : home_folder()) / text.substr(2);
}

void set_location(RemoteAddress& address, std::string_view text, const Environment& environment) {
  constexpr std::string_view file_scheme = "file://";
  if (text.starts_with(file_scheme)) text.remove_prefix(file_scheme.size());
  while (text.size() > 1 && text.ends_with('/') && !text.ends_with("://")) text.remove_suffix(1);
  address.location = text;
  if (text.empty()) refuse("which is empty; put a folder or a URL before the '|'");
  if (!contains(text, "://")) {
    address.location = folder_of(address, environment);
  } else if (address.is_s3()) {
    const std::string_view path = text.substr(text.find("://") + 3);
    const bool is_plain =
        lower_case(path).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_./") == std::string::npos;
    if (path.empty() || path[0] == '/' || contains(path, "//") || !is_plain) {
      refuse("which is not s3://BUCKET/PREFIX with only letters, digits, '-', '_' and '.' in its names");
    }
  } else if (!text.starts_with("http://") && !text.starts_with("https://")) {
    refuse("which is neither a folder nor an http://, https:// or s3:// URL; separate several remotes with ';'");
  } else if (text.ends_with("://") || text.find("://") != text.rfind("://") || contains(text, ",/") ||
             text.find_first_of(" ?#\\") != std::string_view::npos) {
    refuse("which needs one host and can have no space, '?' or '#'; separate several remotes with ';'");
  } else if (!has_valid_port(text)) {
    refuse("whose port is no number; in a password write '/' as %2F, ';' as %3B and '|' as %7C");
  }
}

// False if it is none of them.
bool set_s3_option(RemoteAddress& address, std::string_view name, const std::string& value) {
  if (name == "anonymous" && value.empty()) {
    address.is_anonymous = true;
  } else if (name == "endpoint" && !value.empty()) {
    address.environment["AWS_ENDPOINT_URL_S3"] = value;
  } else if (name == "region" && !value.empty()) {
    address.environment["AWS_REGION"] = value;
  } else if (name == "profile" && !value.empty()) {
    address.environment["AWS_PROFILE"] = value;
    for (const char* other : {"AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY_TOKEN_FILE"}) address.environment.erase(other);
  } else {
    return false;
  }
  return true;
}

void set_option(Item& item, std::string_view option, const Environment& environment) {
  constexpr std::uint64_t longest_timeout = 3600;
  RemoteAddress& address = item.address;
  const std::size_t equals = std::min(option.find('='), option.size());
  const std::string_view name = trim(option.substr(0, equals));
  const std::string value(trim(option.substr(std::min(equals + 1, option.size()))));
  if (option == "read-only") {
    address.read_only = true;
  } else if (option == "insecure") {
    address.allows_clear_text = true;
  } else if (option == "products-only") {
    address.products_only = true;
  } else if (name == "user" && !address.is_s3() && !value.empty()) {
    address.user = value;
  } else if (name == "token-variable" && !address.is_s3()) {
    item.token_variable = value;
    address.token = trim(variable(environment, value));
    if (address.token.empty()) refuse("whose token-variable is not the name of a variable that is set");
  } else if (name == "timeout") {
    const std::uint64_t seconds = parse_number(value).value_or(0);
    if (seconds == 0 || seconds > longest_timeout) refuse("whose timeout is not from 1 to 3600 seconds");
    address.timeout_seconds = static_cast<unsigned>(seconds);
  } else if (!address.is_s3() || !set_s3_option(address, name, value)) {
    refuse(
        fmt::format("with an unknown option; the options are read-only, products-only, insecure, timeout=SECONDS, {}",
                    address.is_s3() ? "endpoint=URL, region=NAME, profile=NAME and anonymous"
                                    : "user=NAME and token-variable=NAME"));
  }
}

Item read_item(std::string_view text, const Environment& environment) {
  const auto parts = split(text, '|');
  Item item;
  set_location(item.address, trim(parts[0]), environment);
  if (item.address.is_url()) item.address.environment = environment;
  for (std::size_t index = 1; index < parts.size(); ++index) set_option(item, trim(parts[index]), environment);
  return item;
}

// It does not say which server it is for, so it is used only where there is one that it can be for.
void hand_out_common_token(std::vector<Item>& items, const Environment& environment) {
  const std::string token(trim(variable(environment, "FATWOOD_REMOTE_TOKEN")));
  if (token.empty() || std::ranges::count(items, "FATWOOD_REMOTE_TOKEN", &Item::token_variable) > 0) return;
  std::vector<RemoteAddress*> takers;
  std::set<std::string> servers;
  for (Item& item : items) {
    if (!item.address.is_url() || item.address.is_s3() || !item.token_variable.empty()) continue;
    takers.push_back(&item.address);
    servers.insert(lower_case(server_of(item.address.location)));
  }
  for (RemoteAddress* address : takers) {
    if (servers.size() == 1) {
      address->token = token;
    } else {
      address->withheld =
          "FATWOOD_REMOTE_TOKEN was not sent, as there are several servers; if it is for this one, add "
          "|token-variable=FATWOOD_REMOTE_TOKEN to its address";
    }
  }
}

void withhold_from_clear_text(RemoteAddress& address) {
  if (!address.location.starts_with("http://") || address.is_on_this_machine() || address.allows_clear_text) return;
  if (!address.has_credentials()) return;
  const std::string_view server = server_of(address.location);
  address.location = "http://" + address.location.substr(server.data() - address.location.data());
  address.token.clear();
  address.withheld =
      "its token or password was not sent, as http:// would show it to the network; use https://, or add |insecure to "
      "its address";
}

// As libcurl decides it for an http:// URL, but for the patterns that no_proxy may have.
bool has_proxy(const RemoteAddress& address, const Environment& environment) {
  const std::string exempt = variable(environment, "no_proxy") + variable(environment, "NO_PROXY");
  const std::string_view server = server_of(address.location);
  const auto is_set = [&](const char* name) { return !variable(environment, name).empty(); };
  return address.location.starts_with("http://") &&
         (is_set("http_proxy") || is_set("all_proxy") || is_set("ALL_PROXY")) && !contains(exempt, "*") &&
         !contains(exempt, server.substr(0, end_of_host(server)));
}

}  // namespace

bool RemoteAddress::is_on_this_machine() const { return !is_url() || is_loopback(location); }

bool is_loopback(std::string_view url) {
  const std::string host = lower_case(server_of(url).substr(0, end_of_host(server_of(url))));
  const auto numbers = split(host, '.');
  const auto is_byte = [](std::string_view text) { return parse_number(text).value_or(256) < 256; };
  return host == "localhost" || host == "[::1]" ||
         (numbers.size() == 4 && numbers[0] == "127" && std::ranges::all_of(numbers, is_byte));
}

std::string RemoteAddress::shown() const {
  const std::size_t scheme = location.find("://");
  const std::size_t at = location.rfind('@');
  if (scheme == std::string::npos || at == std::string::npos || at < scheme) return location;
  return location.substr(0, scheme + 3) + location.substr(at + 1);
}

std::vector<RemoteAddress> remotes_from(const Environment& environment) {
  std::vector<Item> items;
  const std::string list = replace_all(variable(environment, "FATWOOD_REMOTE"), "\n", ";");
  for (const std::string_view text : split(list, ';')) {
    try {
      if (!trim(text).empty()) items.push_back(read_item(text, environment));
    } catch (const Error& error) {
      refuse(fmt::format("FATWOOD_REMOTE has as its item {} a remote {}", items.size() + 1, error.what()));
    }
  }
  hand_out_common_token(items, environment);
  std::vector<RemoteAddress> addresses;
  for (Item& item : items) {
    const auto is_forbidden = [](char letter) { return letter <= ' ' || letter > '~'; };
    if (item.address.user.empty() && std::ranges::any_of(item.address.token, is_forbidden)) {
      refuse(fmt::format("The token for item {} of FATWOOD_REMOTE has a character that HTTP does not allow",
                         addresses.size() + 1));
    }
    withhold_from_clear_text(item.address);
    RemoteAddress& address = addresses.emplace_back(std::move(item.address));
    address.passes_over_proxy =
        address.has_credentials() && address.is_on_this_machine() && has_proxy(address, environment);
  }
  return addresses;
}

}  // namespace fatwood
