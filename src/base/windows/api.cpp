#include "base/windows/api.h"

#include <fcntl.h>
#include <io.h>

#include <cerrno>

namespace fatwood {

std::wstring fs::path::widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string fs::path::narrow(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                                   static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

bool fail_with_errno() {
  switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
      errno = ENOENT;
      break;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
      errno = EEXIST;
      break;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
      errno = EACCES;
      break;
    case ERROR_SHARING_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
      errno = EBUSY;
      break;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
      errno = ENOSPC;
      break;
    default:
      errno = EIO;
  }
  return false;
}

std::wstring system_name(const fs::path& path) {
  constexpr std::size_t longest_plain = MAX_PATH - 13;  // for folders, which must leave room for a short name
  if (path.wide().size() <= longest_plain || !path.is_absolute()) return path.wide();
  std::wstring name = path.lexically_normal().wide();
  std::ranges::replace(name, L'/', L'\\');
  return name.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + name.substr(1) : LR"(\\?\)" + name;
}

Handle open_handle(const fs::path& path, DWORD access, DWORD sharing, DWORD creation, DWORD flags) {
  const std::wstring name = system_name(path);
  Handle handle = own(CreateFileW(name.c_str(), access, sharing, nullptr, creation, flags, nullptr));
  if (!handle) fail_with_errno();
  return handle;
}

Descriptor to_descriptor(Handle handle) {
  if (!handle) return {};
  const int number = _open_osfhandle(reinterpret_cast<std::intptr_t>(handle.get()), _O_BINARY | _O_NOINHERIT);
  if (number >= 0) static_cast<void>(handle.release());
  return Descriptor(number);
}

HANDLE handle_of(const Descriptor& file) { return reinterpret_cast<HANDLE>(_get_osfhandle(file.number())); }

}  // namespace fatwood
