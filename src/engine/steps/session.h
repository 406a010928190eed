#pragma once

#include <optional>
#include <string>
#include <vector>

#include "action/action_cache.h"
#include "base/disk.h"
#include "deps/observe.h"
#include "engine/chores.h"
#include "engine/cluster/cluster.h"
#include "engine/options.h"
#include "engine/report/history.h"
#include "engine/report/journal.h"
#include "engine/report/progress.h"
#include "engine/share/shared_actions.h"
#include "plan/request.h"
#include "preprocess/preprocess.h"
#include "schedule/backlog.h"
#include "schedule/executor.h"
#include "store/mapped_blobs.h"

namespace fatwood {

// What the stages of one build work with. Every member is constant or safe to use from any thread.
struct Session {
  Session(const Request& request, const BuildOptions& options, const Store& store, Journal& journal,
          const Digest& wrappers, Remotes* remotes = nullptr);

  const Request& request;
  const BuildOptions& options;
  const Store& store;
  const Surroundings here{store, request.environment, request.working_directory};
  const ActionCache cache{here};
  const Digest wrappers;  // what ask_wrappers said
  Journal& journal;
  const std::optional<History> last_build;
  Cancellation cancellation;
  Progress progress;
  Backlog backlog;  // of the CUDA sources' kernels
  Chores chores;    // for the options', if the build succeeds
  const std::shared_ptr<Executor> owned_executor;
  Executor& executor = *owned_executor;
  const std::shared_ptr<MappedBlobs> blobs = options.blobs ? options.blobs : std::make_shared<MappedBlobs>();
  const ScratchArea scratch_area;
  const Preprocessor preprocessor;
  Remotes* const remotes;  // may be null
  SharedActions shared{remotes, here, options};
  Cluster cluster{options, here, journal, scratch_area.path(), executor};

  // As ActionCache's, with the remotes behind the store. It says for whom it waits if that takes long. `work` is what
  // they are doing then.
  [[nodiscard]] ActionCache::Outcome find_or_run(Query& query, std::string_view work,
                                                 const std::function<ActionResult()>& run,
                                                 const Cancellation& cancellation,
                                                 const ActionCache::Accept& accept = {});

  // A folder for intermediate files, on the local disk, where compilers keep their own.
  [[nodiscard]] TemporaryFolder scratch() const;

  // Runs a tool in its turn, with its temporary files in `scratch`, and adds it to `steps`.
  [[nodiscard]] ProcessResult run(const std::string& name, Command command, const fs::path& scratch, const Cost& cost,
                                  std::vector<StepReport>& steps, const Cancellation& cancellation);

  // The same, with all that it reads outside the store. A file that was written just before this build can be told from
  // one that is written during it, for which the tool may start a few milliseconds late.
  [[nodiscard]] Observed observe(const std::string& name, Command command, const fs::path& scratch, const Cost& cost,
                                 std::vector<StepReport>& steps, const Cancellation& cancellation);
};

// Of a tool that failed, with its output. `usual` is the failure unless it ran out of memory.
[[nodiscard]] Error failure_of_tool(const ProcessResult& result, Failure usual, const std::string& output);

// All that a tool printed and, if it failed without a word, how it ended.
[[nodiscard]] std::string output_of(const ProcessResult& result, std::string_view tool);

}  // namespace fatwood
