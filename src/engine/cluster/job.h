#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/codec.h"
#include "base/process.h"
#include "store/store.h"

namespace fatwood {

// One step for another machine. It needs no file but its inputs and the tools.
struct StepJob {
  Arguments arguments;  // with the mark for the scratch folder
  fs::path working_directory;
  bool needs_directory = false;  // whether that gets into the outputs
  bool writes_text = false;      // in which the scratch folder is to give way to its mark
  Environment variables;         // the caller's that tools heed, and its search paths
  Environment own_variables;     // those that the compiler's driver would set
  std::string tools;             // exported fingerprints, by which a worker can refuse at once
  std::vector<std::pair<std::string, Digest>> inputs;
  std::vector<std::string> outputs;
};

struct StepAnswer {
  Reason refusal;
  ProcessResult process;
  std::vector<std::string> outputs;
  // All that the tool read, by which the caller knows whether its own would have made the same.
  std::string fingerprints;
  std::vector<std::string> lists;
};

[[nodiscard]] std::string write_job(const StepJob& job);
// Throws Error(damaged).
[[nodiscard]] StepAnswer read_answer(std::string_view bytes);

// What a worker does. `inputs` are compressed, and in the job's order.
[[nodiscard]] std::string answer_job(std::string_view job, std::span<const std::string_view> inputs, const Store& store,
                                     const Cancellation& cancellation);

}  // namespace fatwood
