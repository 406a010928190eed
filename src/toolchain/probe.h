#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/process.h"
#include "deps/inputs.h"
#include "toolchain/tools.h"

namespace fatwood {

// A tool's answer to a question about itself, and the programs that it depends on or mentions.
struct Answer {
  int status = 0;
  std::string text;
  Fingerprints tools;
};

// Asks tools questions, and keeps good answers in the store for as long as all that they read stays as it is. For
// one thread.
class Prober {
 public:
  using FindTools = std::function<std::vector<fs::path>(const std::string& text)>;

  Prober(const Store& store, const Cancellation& cancellation) : store_(store), cancellation_(cancellation) {}
  // For a build. `wrappers` is what ask_wrappers said.
  Prober(const Surroundings& here, const Digest& wrappers, const Cancellation& cancellation)
      : store_(here.store), cancellation_(cancellation), here_(here), wrappers_(wrappers) {}

  // What the answers so far depend on.
  [[nodiscard]] const Inputs& inputs() const { return inputs_; }

  // Runs the command's first words, `tool`, with `question` after them. `find_tools` names the programs that an answer
  // mentions. With `remember` false the tool is always asked.
  [[nodiscard]] Answer ask(const Command& tool, const Arguments& question, const FindTools& find_tools,
                           bool remember = true) const;
  // The same, but one answer serves questions that differ only in the module's name.
  [[nodiscard]] Answer ask_for_any_name(const Command& tool, Arguments question, const FindTools& find_tools,
                                        bool remember) const;

 private:
  const Store& store_;
  const Cancellation& cancellation_;
  std::optional<Surroundings> here_;
  Digest wrappers_;
  mutable Inputs inputs_;
};

}  // namespace fatwood
