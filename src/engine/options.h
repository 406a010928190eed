#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "remote/address.h"
#include "remote/keys.h"

namespace fatwood {

class Chores;
class Executor;
class Jobserver;
class MappedBlobs;

struct BuildOptions {
  static constexpr unsigned most_jobs = 1024;

  fs::path store;       // FATWOOD_CACHE_DIR
  fs::path report;      // FATWOOD_REPORT; empty for none
  bool slice = true;    // FATWOOD_SLICE
  bool split = true;    // FATWOOD_SPLIT
  bool verify = false;  // FATWOOD_VERIFY
  unsigned jobs = 0;    // MAX_JOBS; 0 for as many as there are cores to use

  bool disabled = false;                                // FATWOOD_DISABLE
  bool rebuild = false;                                 // FATWOOD_REBUILD
  bool no_compile = false;                              // FATWOOD_NO_COMPILE
  std::uint64_t store_limit = std::uint64_t{10} << 30;  // FATWOOD_CACHE_SIZE
  std::vector<RemoteAddress> remotes;                   // FATWOOD_REMOTE
  Keys keys;                                            // FATWOOD_SIGNING_KEY and FATWOOD_TRUSTED_KEYS
  std::string ray_address;                              // FATWOOD_RAY_ADDRESS
  fs::path python;                                      // one that has the package; empty if none is known
  std::shared_ptr<Chores> chores;                       // null to do them before a build returns
  std::shared_ptr<Executor> executor;                   // null for one of the build's own
  std::shared_ptr<MappedBlobs> blobs;                   // likewise
  std::shared_ptr<Jobserver> jobserver;                 // for that executor; may be null

  // These may be empty, and are called only on the thread that called build.
  // Asked about 50 times a second while anything runs or waits. True kills the compilers.
  std::function<bool()> interrupted;
  // For verbose builds: whole lines of commands, progress and the compilers' warnings, which need not be UTF-8.
  std::function<void(std::string_view)> log;
  // For what the user should hear even from a quiet build, such as whom a long wait is for. One line, with no ending.
  std::function<void(std::string_view)> notice;
  // A few times a second while compilers run: one line, with no ending, that takes the place of the one before.
  std::function<void(std::string_view)> progress;

  // Whether files of a hundred megabytes, which only save time, would stay in the store until they are of use.
  [[nodiscard]] bool has_large_store() const { return store_limit >= std::uint64_t{2} << 30; }

  // Throws Error(bad_value), naming the variable.
  [[nodiscard]] static BuildOptions from_environment(const Environment& environment);
  // These read only the variables that they need. Whether FATWOOD_LAZY or FATWOOD_DISABLE is on, and whether this
  // machine has to see to every build itself.
  [[nodiscard]] static bool is_lazy(const Environment& environment);
  [[nodiscard]] static bool is_disabled(const Environment& environment);
  [[nodiscard]] static bool needs_local_build(const Environment& environment);
};

}  // namespace fatwood
