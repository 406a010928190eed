#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/share/remotes.h"

namespace fatwood {

// What builds have left for the remotes, so that their caller need not wait for it. It has no thread and no connection
// of its own, so a fork may drop it.
class Uploads {
 public:
  void add(std::unique_ptr<Remotes> remotes);
  [[nodiscard]] bool empty() const;

  // Sends all, and returns the warnings.
  [[nodiscard]] std::vector<std::string> send();

 private:
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Remotes>> waiting_;
};

}  // namespace fatwood
