#include "base/system.h"

#include "base/error.h"
#include "base/windows/api.h"

// It needs windows.h before it.
#include <bcrypt.h>

#include "base/guarded_load.h"

namespace fatwood {

std::uint64_t random_number() {
  std::uint64_t number = 0;
  BCryptGenRandom(nullptr, reinterpret_cast<PUCHAR>(&number), sizeof number, BCRYPT_USE_SYSTEM_PREFERRED_RNG);
  return number;
}

int quota_error_number() { return ENOSPC; }

std::size_t find_text(std::string_view text, std::string_view part, std::size_t from) { return text.find(part, from); }

std::optional<std::string> demangle(const std::string& /*symbol*/) { return std::nullopt; }

void trim_threads_heap() {}

void trim_heap() { HeapCompact(GetProcessHeap(), 0); }

// Not from the current directory, where anybody may have put one.
void* load_library(const char* name) { return LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS); }

void* find_function(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

fs::path registered_windows_kits() {
  std::wstring folder(MAX_PATH, L'\0');
  auto size = static_cast<DWORD>(folder.size() * sizeof(wchar_t));
  RegGetValueW(HKEY_LOCAL_MACHINE, LR"(SOFTWARE\WOW6432Node\Microsoft\Windows Kits\Installed Roots)", L"KitsRoot10",
               RRF_RT_REG_SZ, nullptr, folder.data(), &size);
  return fs::path::narrow(folder.c_str());
}

std::vector<std::string> paths_matching(const std::string& /*pattern*/) { return {}; }

std::optional<std::string> load_guarded(const fs::path& /*library*/, const StatusFunctions& /*checked*/) {
  return std::nullopt;
}

}  // namespace fatwood
