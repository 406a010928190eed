#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/disk.h"
#include "build/build.h"
#include "build/history.h"
#include "build/journal.h"
#include "build/progress.h"
#include "deps/observe.h"
#include "preprocess/preprocess.h"
#include "schedule/scheduler.h"
#include "store/store.h"

namespace fatwood {

// What the stages of one build work with. Every member is constant or safe to use from any thread.
struct Session {
  Session(const Request& request, const BuildOptions& options, const Store& store, Journal& journal,
          const Digest& wrappers);

  const Request& request;
  const BuildOptions& options;
  const Store& store;
  const Surroundings here{store, request.environment, request.working_directory};
  const Digest wrappers;  // what ask_wrappers said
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

  // The same, with all that it reads outside the store. A file that was written just before this build can be told from
  // one that is written during it, for which the tool may start a few milliseconds late.
  [[nodiscard]] Observed observe(const std::string& name, Command command, const fs::path& scratch,
                                 const Demand& demand, std::vector<StepReport>& steps,
                                 const Cancellation& cancellation);
};

// All that a tool printed and, if it failed without a word, how it ended.
[[nodiscard]] std::string output_of(const ProcessResult& result, std::string_view tool);

}  // namespace fatwood
