#include "remote/keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/crypto.h"
#include "base/error.h"
#include "base/text.h"

namespace fatwood {
namespace {

std::string read_key(std::string_view text, std::size_t size, std::string_view variable_name) {
  const std::size_t colon = text.rfind(':');
  const auto key = colon == std::string_view::npos ? std::nullopt : from_base64(text.substr(colon + 1));
  if (key && key->size() == size) return *key;
  throw Error(ErrorKind::bad_value,
              fmt::format("{} needs the {} key that `fatwood cache keygen` has printed for it, as NAME:BASE64",
                          variable_name, size == secret_key_size ? "secret" : "public"));
}

}  // namespace

std::string public_half(std::string_view secret_key) {
  return std::string(secret_key.substr(secret_key_size - public_key_size));
}

Keys Keys::from_environment(const Environment& environment) {
  Keys keys;
  std::string list = variable(environment, "FATWOOD_TRUSTED_KEYS");
  std::ranges::replace_if(
      list,
      [](char letter) {
        return contains("\t\r\n,;", {&letter, 1});
      },
      ' ');
  for (const std::string_view text : split(list, ' ')) {
    if (!text.empty()) keys.trusted.push_back(read_key(text, public_key_size, "FATWOOD_TRUSTED_KEYS"));
  }
  if (const std::string text(trim(variable(environment, "FATWOOD_SIGNING_KEY"))); !text.empty()) {
    keys.secret = read_key(text, secret_key_size, "FATWOOD_SIGNING_KEY");
    keys.trusted.push_back(public_half(keys.secret));
  }
  // CI puts nothing in the place of a secret that is missing, and that must not switch the check off.
  for (const char* name : {"FATWOOD_TRUSTED_KEYS", "FATWOOD_SIGNING_KEY"}) {
    if (!keys.trusted.empty() || !environment.contains(name)) continue;
    throw Error(ErrorKind::bad_value,
                fmt::format("{} is empty. Give it a key, or unset it to take builds that nobody has signed.", name));
  }
  return keys;
}

}  // namespace fatwood
