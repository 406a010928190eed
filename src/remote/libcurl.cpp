#include "remote/libcurl.h"

#include "base/error.h"
#include "base/system.h"

namespace fatwood {
namespace {

[[noreturn]] void throw_missing() { throw Error(ErrorKind::system, "HTTP needs libcurl; install the curl package"); }

template <typename Function>
void bind(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(find_function(library, name));
  if (function == nullptr) throw_missing();
}

Libcurl load() {
  // Debian gives each TLS library's build a name of its own, and git brings the second.
  void* library = load_library(on_windows ? "libcurl.dll" : "libcurl.so.4");
  if (library == nullptr) library = load_library(on_windows ? "libcurl-x64.dll" : "libcurl-gnutls.so.4");
  if (library == nullptr) throw_missing();

  Libcurl curl;
  bind(library, "curl_easy_init", curl.easy_init);
  bind(library, "curl_easy_setopt", curl.easy_setopt);
  bind(library, "curl_easy_perform", curl.easy_perform);
  bind(library, "curl_easy_getinfo", curl.easy_getinfo);
  bind(library, "curl_easy_strerror", curl.easy_strerror);
  bind(library, "curl_easy_cleanup", curl.easy_cleanup);
  bind(library, "curl_easy_reset", curl.easy_reset);
  bind(library, "curl_easy_escape", curl.easy_escape);
  bind(library, "curl_free", curl.free);
  bind(library, "curl_version_info", curl.version_info);
  bind(library, "curl_slist_append", curl.slist_append);
  bind(library, "curl_slist_free_all", curl.slist_free_all);
  decltype(&curl_global_init) global_init = nullptr;
  bind(library, "curl_global_init", global_init);
  if (global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) throw Error(ErrorKind::system, "libcurl does not start");
  return curl;
}

}  // namespace

const Libcurl& Libcurl::get() {
  static const Libcurl curl = load();
  return curl;
}

}  // namespace fatwood
