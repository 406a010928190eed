#include "base/descriptor.h"

#include <io.h>

#include "base/windows/api.h"

namespace fatwood {
namespace {

DWORD piece_size(std::size_t size) { return static_cast<DWORD>(std::min<std::size_t>(size, 1 << 30)); }

Handle open_for(const fs::path& path, Descriptor::Purpose purpose) {
  using enum Descriptor::Purpose;
  if (purpose == read) return open_handle(path, GENERIC_READ, share_all, OPEN_EXISTING);
  if (purpose == append) return open_handle(path, FILE_APPEND_DATA, share_all, OPEN_ALWAYS);
  return open_handle(path, GENERIC_WRITE, share_all, purpose == overwrite ? CREATE_ALWAYS : CREATE_NEW);
}

}  // namespace

Descriptor::Descriptor(const fs::path& path, Purpose purpose) : Descriptor(to_descriptor(open_for(path, purpose))) {}

std::optional<std::uint64_t> Descriptor::size() const {
  if (number_ < 0) return std::nullopt;
  LARGE_INTEGER size{};
  if (GetFileSizeEx(handle_of(*this), &size) || fail_with_errno()) return size.QuadPart;
  return std::nullopt;
}

std::optional<std::size_t> Descriptor::read_some(std::span<char> buffer) const {
  DWORD count = 0;
  if (ReadFile(handle_of(*this), buffer.data(), piece_size(buffer.size()), &count, nullptr) || fail_with_errno()) {
    return count;
  }
  return std::nullopt;
}

std::optional<std::size_t> Descriptor::write_some(std::string_view bytes) const {
  DWORD count = 0;
  if (WriteFile(handle_of(*this), bytes.data(), piece_size(bytes.size()), &count, nullptr) || fail_with_errno()) {
    return count;
  }
  return std::nullopt;
}

bool Descriptor::close() noexcept { return number_ < 0 || _close(std::exchange(number_, -1)) == 0; }

}  // namespace fatwood
