#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/path.h"

namespace fatwood {

#if defined(__aarch64__)
inline constexpr std::string_view processor_name = "aarch64";
#else
inline constexpr std::string_view processor_name = "x86_64";
#endif

// What this process may use of the machine, given its affinity mask and its control groups.
class Machine {
 public:
  // `root` stands for "/", so that tests can supply /proc and /sys.
  explicit Machine(fs::path root = "/") : root_(std::move(root)) {}

  [[nodiscard]] unsigned cores() const;
  [[nodiscard]] std::uint64_t total_memory() const;
  [[nodiscard]] std::uint64_t free_memory() const;  // counting what the system can take back from its caches

  // Equal on two machines only if -march=native means the same on both.
  [[nodiscard]] std::string processor() const;

 private:
  fs::path root_;
};

[[nodiscard]] std::string host_name();
// Tells this process from any other, past or present.
[[nodiscard]] std::string this_process();

}  // namespace fatwood
