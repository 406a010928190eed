#include "engine/share/uploads.h"

#include <utility>

namespace fatwood {

void Uploads::add(std::unique_ptr<Remotes> remotes) {
  remotes->detach();
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(remotes));
}

bool Uploads::empty() const {
  const std::scoped_lock lock(mutex_);
  return waiting_.empty();
}

std::vector<std::string> Uploads::send() {
  std::unique_lock lock(mutex_);
  std::vector<std::unique_ptr<Remotes>> all = std::exchange(waiting_, {});
  lock.unlock();
  std::vector<std::string> warnings;
  for (std::unique_ptr<Remotes>& remotes : all) {
    remotes->set_warn([&](const RemoteAddress& remote, std::string_view trouble) {
      warnings.push_back(warning_of(remote, trouble));
    });
    remotes->flush(Cancellation());
    remotes.reset();
  }
  return warnings;
}

}  // namespace fatwood
