#include "base/file_lock.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/files.h"
#include "base/machine.h"
#include "base/text.h"

namespace fatwood {
namespace {

// Equal for two processes if they know others by the same numbers, as those in different containers do not.
std::string process_numbering() {
  std::error_code unknown;
  return host_name() + ' ' + fs::read_symlink("/proc/self/ns/pid", unknown).native();
}

// One line for people, and one for holder_is_stuck.
void sign(const Descriptor& file) {
  const std::string signature = fmt::format("process {} on {}\n{}\n", ::getpid(), host_name(), process_numbering());
  [[maybe_unused]] const ssize_t only_a_courtesy = ::write(file.number(), signature.data(), signature.size());
}

}  // namespace

FileLock::~FileLock() {
  if (!file_) return;
  ::unlink(path_.c_str());
  // Closing is not enough while a child that the host forked meanwhile has the descriptor too.
  ::flock(file_.number(), LOCK_UN);
}

std::optional<FileLock> FileLock::try_acquire(const fs::path& path) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file) return FileLock();
  if (::flock(file.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK || errno == EINTR) return std::nullopt;
    return FileLock();
  }
  // The last holder may have removed the file between our open and our flock.
  struct stat opened {};
  const auto named = identify(path);
  if (::fstat(file.number(), &opened) == 0 && (!named || named->inode != opened.st_ino)) return std::nullopt;
  sign(file);
  FileLock lock;
  lock.file_ = std::move(file);
  lock.path_ = path;
  return lock;
}

bool FileLock::holder_is_stuck(const fs::path& path) {
  const std::string text = try_read_file(path).value_or("");
  const auto lines = split(text, '\n');
  const auto process = number_after(lines[0], "process");
  if (!process || lines.size() < 2 || lines[1] != process_numbering()) return false;
  if (::kill(static_cast<pid_t>(*process), 0) != 0) return errno == ESRCH;
  const std::string status = try_read_file(fmt::format("/proc/{}/status", *process)).value_or("");
  return contains(status, "\nState:\tT") || contains(status, "\nState:\tZ");
}

}  // namespace fatwood
