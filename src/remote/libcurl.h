#pragma once

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

namespace fatwood {

// The system's libcurl, loaded when it is first wanted. So the engine does not depend on it, and TLS uses the system's
// own library and certificates.
struct Libcurl {
  decltype(&curl_easy_init) easy_init = nullptr;
  decltype(&curl_easy_setopt) easy_setopt = nullptr;
  decltype(&curl_easy_perform) easy_perform = nullptr;
  decltype(&curl_easy_getinfo) easy_getinfo = nullptr;
  decltype(&curl_easy_strerror) easy_strerror = nullptr;
  decltype(&curl_easy_cleanup) easy_cleanup = nullptr;
  decltype(&curl_easy_reset) easy_reset = nullptr;
  decltype(&curl_easy_escape) easy_escape = nullptr;
  decltype(&curl_free) free = nullptr;
  decltype(&curl_version_info) version_info = nullptr;
  decltype(&curl_slist_append) slist_append = nullptr;
  decltype(&curl_slist_free_all) slist_free_all = nullptr;

  // Throws Error(system) if it is not installed.
  [[nodiscard]] static const Libcurl& get();
};

}  // namespace fatwood
