#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "engine/kernels/batches.h"
#include "engine/steps/steps.h"
#include "object/ptx_join.h"

namespace fatwood {

struct CompiledKernel {
  object::PtxPiece piece;
  // The keys of the kernels that call the same functions. What those pass may have shaped them.
  std::vector<Digest> companions;
  std::string module_id;  // if a name in the piece has it; any other piece serves every object
  double seconds = 0;
  bool reused = false;
};

// Takes kernels to PTX in batches, and keeps each by itself.
class KernelCompiler {
 public:
  KernelCompiler(const StepContext& context, std::span<const DeviceCode> architectures,
                 const Cancellation& cancellation);

  // Both return false if a hook has withheld a file, and throw CannotSplit.
  [[nodiscard]] bool compile(const std::function<bool(const Kernel&)>& is_wanted);
  // Compiles all, and then again together those whose code depends on each other's.
  [[nodiscard]] bool compile_all();

  // In the order of the architecture's kernels.
  [[nodiscard]] const std::vector<std::optional<CompiledKernel>>& kernels(std::size_t architecture) const {
    return states_[architecture].kernels;
  }
  [[nodiscard]] object::PtxJoiner joiner(std::size_t architecture) const;
  // With nothing that the listing has printed.
  [[nodiscard]] Compiled total() const;

 private:
  struct State {
    std::vector<Digest> keys;
    std::vector<std::optional<CompiledKernel>> kernels;
    std::string printed;
  };
  struct Run {
    std::size_t architecture = 0;
    Batch batch;
  };

  [[nodiscard]] std::vector<std::size_t> look_up(std::size_t architecture,
                                                 const std::function<bool(const Kernel&)>& is_wanted);
  [[nodiscard]] bool run(const std::vector<Run>& runs);
  [[nodiscard]] bool run_batches(const std::vector<Run>& runs);
  [[nodiscard]] std::string text_for(const Run& run) const;
  void cut(const Run& run, std::string_view ptx);
  void keep(const Run& run, const Compiled& compiled);
  [[nodiscard]] Digest exact_digest(std::size_t architecture) const;

  const StepContext& context_;
  std::span<const DeviceCode> architectures_;
  const Cancellation& cancellation_;
  std::string module_id_;
  std::vector<State> states_;
  Compiled total_;
  std::size_t batches_ = 0;
  bool is_lean_ =
      true;  // until that has failed, as it does for a name that means something else at the end of the file
};

}  // namespace fatwood
