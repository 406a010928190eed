#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "deps/inputs.h"
#include "engine/report/journal.h"
#include "plan/plan.h"
#include "schedule/executor.h"

namespace fatwood {

class Relay;
struct StepAnswer;

// The workers of one build, for any number of threads. Nothing that they do can fail it or change its product: a result
// counts only if all that the tool read there is the same here, and otherwise the step runs here.
class Cluster {
 public:
  // It has none without a Ray address, and starts nothing until it is needed.
  Cluster(const BuildOptions& options, const Surroundings& here, Journal& journal, fs::path scratch,
          const Executor& executor);
  ~Cluster();

  // Both give the workers' cores, which are 0 without a connection.
  [[nodiscard]] unsigned cores() const { return cores_; }
  unsigned connect(const Cancellation& cancellation);

  // Where a step runs, for as long as this lives.
  class Turn {
   public:
    Turn(std::atomic<unsigned>* running, bool is_remote) : running_(running), is_remote_(is_remote) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      if (running_ != nullptr) --*running_;
    }

    [[nodiscard]] bool is_remote() const { return is_remote_; }

   private:
    std::atomic<unsigned>* running_;
    bool is_remote_;
  };
  // For a step that is expected to take so long. This machine's cores take what the workers have no room for.
  [[nodiscard]] Turn take_turn(double seconds, const Cancellation& cancellation);

  struct Done {
    ProcessResult process;
    Inputs inputs;
  };
  using Files = std::span<const std::pair<std::string, std::string_view>>;
  // Writes the outputs into the folder. Nothing if the step has to run here, as also one that has failed.
  [[nodiscard]] std::optional<Done> run(const Step& step, const UnitPlan& plan, Files files, const fs::path& folder,
                                        double seconds, const Cancellation& cancellation);

 private:
  [[nodiscard]] std::optional<Inputs> inputs_here(const StepAnswer& answer) const;
  void give_up(std::string_view trouble);

  const BuildOptions& options_;
  Surroundings here_;
  Journal& journal_;
  fs::path scratch_;
  const Executor& executor_;
  std::atomic<unsigned> cores_ = 0;
  std::atomic<unsigned> running_there_ = 0;
  std::atomic<unsigned> running_here_ = 0;
  std::mutex mutex_;  // guards the rest
  bool has_tried_ = false;
  std::unique_ptr<Relay> relay_;
  std::set<std::string> shunned_;
  Reason refusal_;  // the latest of a worker
};

}  // namespace fatwood
