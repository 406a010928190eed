#include "base/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace fatwood {
namespace {

int open_flags(Descriptor::Purpose purpose) {
  using enum Descriptor::Purpose;
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  if (purpose == read) return O_RDONLY | O_NONBLOCK;
  return O_WRONLY | O_CREAT | (purpose == overwrite ? O_TRUNC : purpose == append ? O_APPEND : O_EXCL);
}

template <typename Call>
std::optional<std::size_t> despite_signals(const Call& call) {
  for (;;) {
    if (const ssize_t count = call(); count >= 0) return count;
    if (errno != EINTR) return std::nullopt;
  }
}

}  // namespace

Descriptor::Descriptor(const fs::path& path, Purpose purpose)
    : number_(::open(path.c_str(), open_flags(purpose) | O_CLOEXEC, purpose == Purpose::create_program ? 0777 : 0666)) {
}

std::optional<std::uint64_t> Descriptor::size() const {
  struct stat status {};
  if (number_ < 0 || ::fstat(number_, &status) != 0) return std::nullopt;
  return status.st_size;
}

std::optional<std::size_t> Descriptor::read_some(std::span<char> buffer) const {
  return despite_signals([&] { return ::read(number_, buffer.data(), buffer.size()); });
}

std::optional<std::size_t> Descriptor::write_some(std::string_view bytes) const {
  return despite_signals([&] { return ::write(number_, bytes.data(), bytes.size()); });
}

bool Descriptor::close() noexcept { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

}  // namespace fatwood
