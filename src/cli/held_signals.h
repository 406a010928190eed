#pragma once

#include <algorithm>
#include <array>
#include <csignal>

namespace fatwood::cli {

// Compilers run in process groups of their own, out of Ctrl-C's reach. So a signal that would end this program is held
// back until the build has stopped them and removed its files, and takes effect when this object goes.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int signal : endings) {
      struct sigaction action {};
      if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
    }
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  [[nodiscard]] static bool any_has_come() {
    sigset_t pending;
    sigpending(&pending);
    return std::ranges::any_of(endings, [&](int signal) { return sigismember(&pending, signal) == 1; });
  }

 private:
  static constexpr std::array endings = {SIGINT, SIGTERM, SIGHUP};

  sigset_t held_{};
  sigset_t before_{};
};

}  // namespace fatwood::cli
