#pragma once

#define NOMINMAX 1
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <memory>
#include <string>

#include "base/descriptor.h"

// What the files of this folder share.
namespace fatwood {

inline constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

using Handle = std::unique_ptr<void, decltype([](HANDLE handle) { CloseHandle(handle); })>;

// Null for either of the system's two values for failure.
[[nodiscard]] inline Handle own(HANDLE handle) { return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle); }

// Sets errno from the system's last error, and returns false.
bool fail_with_errno();

// The path in the form that is not limited to 260 characters, if it is long.
[[nodiscard]] std::wstring system_name(const fs::path& path);

// Null, with errno set, on failure.
[[nodiscard]] Handle open_handle(const fs::path& path, DWORD access, DWORD sharing, DWORD creation,
                                 DWORD flags = FILE_ATTRIBUTE_NORMAL);

[[nodiscard]] Descriptor to_descriptor(Handle handle);
[[nodiscard]] HANDLE handle_of(const Descriptor& file);

}  // namespace fatwood
