#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/digest.h"
#include "base/process.h"

namespace fatwood {

// All that is known of a tool's run before it starts: a step, a source's compile, a link, or a question. It has no
// absolute path, and its digest is its key. What else the tool turns out to read is kept with its result.
struct Action {
  // Each absolute path in the arguments and the variables gives way to a mark, and counts as an input. The caller
  // leaves out those that make no difference.
  Action(const Digest& tool, Arguments arguments, Environment environment, std::vector<std::string> outputs);

  void add_input(std::string name, const Digest& content) { inputs.emplace_back(std::move(name), content); }

  // It also covers the rules of this release.
  [[nodiscard]] Digest digest() const;

  Digest tool;  // of the programs' content
  Arguments arguments;
  Environment environment;
  std::vector<std::pair<std::string, Digest>> inputs;
  std::vector<std::string> outputs;
};

}  // namespace fatwood
