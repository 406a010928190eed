#include "base/jobserver.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/files.h"
#include "base/text.h"

namespace fatwood {
namespace {

// Zero unless it is a pipe.
ino_t inode_of_pipe(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}

// make 4.3 closes its pipe for every recipe that is not marked as recursive, so it is looked for in the callers too.
std::string path_of_pipe(std::string_view read_end, std::string_view write_end) {
  constexpr int most_callers = 4;
  auto process = static_cast<std::uint64_t>(::getpid());
  for (int level = 0; level <= most_callers && process > 1; ++level) {
    const std::string folder = fmt::format("/proc/{}/", process);
    std::string path = fmt::format("{}fd/{}", folder, read_end);
    const ino_t pipe = inode_of_pipe(path);
    const bool may_have_it = level == 0 || try_read_file(folder + "comm").value_or("").ends_with("make\n");
    if (may_have_it && pipe != 0 && pipe == inode_of_pipe(fmt::format("{}fd/{}", folder, write_end))) return path;
    process = number_after(try_read_file(folder + "status").value_or(""), "PPid:").value_or(0);
  }
  return {};
}

}  // namespace

std::shared_ptr<Jobserver> Jobserver::find(const Environment& environment) {
  const std::string flags = variable(environment, "MAKEFLAGS");
  std::string path;
  for (std::string_view word : split(flags, ' ')) {
    if (word == "--") break;
    if (!word.starts_with("--jobserver-auth=") && !word.starts_with("--jobserver-fds=")) continue;
    word.remove_prefix(word.find('=') + 1);
    const std::vector<std::string_view> ends = split(word, ',');
    const bool names_ends = ends.size() == 2 && parse_number(ends[0]) && parse_number(ends[1]);
    path = word.starts_with("fifo:") ? word.substr(word.find(':') + 1)
           : names_ends              ? path_of_pipe(ends[0], ends[1])
                                     : "";
  }
  if (inode_of_pipe(path) == 0) return nullptr;
  // Opened anew, as the others must not find their own end made non-blocking.
  Descriptor pipe(::open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  return pipe ? std::make_shared<Jobserver>(std::move(pipe)) : nullptr;
}

bool Jobserver::borrow_up_to(std::size_t count) {
  for (char token = 0; tokens_.size() < count && ::read(pipe_.number(), &token, 1) == 1;) tokens_ += token;
  return tokens_.size() >= count;
}

void Jobserver::keep_at_most(std::size_t count) {
  while (tokens_.size() > count) {
    if (::write(pipe_.number(), &tokens_.back(), 1) == 1 || errno != EINTR) tokens_.pop_back();
  }
}

}  // namespace fatwood
