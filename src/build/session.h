#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/disk.h"
#include "build/build.h"
#include "build/history.h"
#include "build/progress.h"
#include "preprocess/preprocess.h"
#include "schedule/scheduler.h"
#include "store/store.h"

namespace fatwood {

// Collects what a build's threads have to tell, for the caller's thread to pass on.
class Journal {
 public:
  explicit Journal(const BuildOptions& options) : options_(options) {}

  [[nodiscard]] double seconds() const;
  [[nodiscard]] std::int64_t began_ns() const { return began_ns_; }

  void log(std::string_view text);
  void notice(std::string text);
  void add_step(std::vector<StepReport>& steps, StepReport step);

  // For the caller's thread.
  void deliver();

 private:
  const BuildOptions& options_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::int64_t began_ns_ = now_ns();
  std::mutex mutex_;
  std::string lines_;
  std::vector<std::string> notices_;
};

// What the stages of one build work with. Every member is constant or safe to use from any thread.
struct Session {
  Session(const Request& request, const BuildOptions& options, const Store& store, Journal& journal);

  const Request& request;
  const BuildOptions& options;
  const Store& store;
  Journal& journal;
  const std::optional<History> last_build;
  Cancellation cancellation;
  Progress progress;
  const std::shared_ptr<Scheduler> owned_scheduler;
  Scheduler& scheduler = *owned_scheduler;
  const ScratchArea scratch_area;
  const Preprocessor preprocessor;

  // Takes the store's lock for a key, and says for whom it waits if that takes long.
  [[nodiscard]] FileLock lock(const Digest& key, std::string_view work, const Cancellation& cancellation);

  // A folder for intermediate files, on the local disk, where compilers keep their own.
  [[nodiscard]] TemporaryFolder scratch() const;

  // Runs a tool in its turn, with its temporary files in `scratch`, and adds it to `steps`.
  [[nodiscard]] ProcessResult run(const std::string& name, Command command, const fs::path& scratch,
                                  const Demand& demand, std::vector<StepReport>& steps,
                                  const Cancellation& cancellation);

  // A moment, now or in a few milliseconds, after which a file that was written just before this build can be told
  // from one that is written during it.
  [[nodiscard]] std::int64_t settled_moment() const;
};

// All that a tool printed and, if it failed without a word, how it ended.
[[nodiscard]] std::string output_of(const ProcessResult& result, std::string_view tool);

}  // namespace fatwood
