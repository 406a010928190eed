#pragma once

#include <functional>
#include <string>

#include "base/process.h"
#include "store/store.h"
#include "toolchain/fingerprint.h"

namespace fatwood {

// A tool's answer to a question about itself, and the files on which the answer depends.
struct Answer {
  int status = 0;
  std::string text;
  Stamps tools;
};

// Asks tools questions, and keeps good answers in the store for as long as the tools stay as they are.
class Prober {
 public:
  using FindTools = std::function<std::vector<fs::path>(const std::string& text)>;

  Prober(const Store& store, const Cancellation& cancellation) : store_(store), cancellation_(cancellation) {}

  // Runs the command's first words, `tool`, with `question` after them. `find_tools` names the programs that an answer
  // mentions. With `remember` false the tool is always asked.
  [[nodiscard]] Answer ask(const Command& tool, const Arguments& question, const FindTools& find_tools,
                           bool remember = true) const;
  // The same, but one answer serves questions that differ only in a macro that is defined as the request's name.
  [[nodiscard]] Answer ask_for_any_name(const std::string& name, const Command& tool, Arguments question,
                                        const FindTools& find_tools, bool remember) const;

 private:
  const Store& store_;
  const Cancellation& cancellation_;
};

}  // namespace fatwood
