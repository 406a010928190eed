#pragma once

#include "base/path.h"
#include "base/process.h"

// For the `fatwood` program alone. The engine must not do this to a process that it lives in.
namespace fatwood {

[[nodiscard]] fs::path this_program();

// Becomes another program, which keeps this one's streams, signals and environment. The first argument is its path.
// Throws Error if it cannot start.
[[noreturn]] void replace_this_program(const Arguments& arguments);

void set_variable(const std::string& name, const std::string& value);
void unset_variable(const std::string& name);

// What main was given after the program's name, in UTF-8.
[[nodiscard]] Arguments program_arguments(int count, char** words);

// Compilers run out of Ctrl-C's reach. So a signal that would end this program is held back until the build has stopped
// them and removed its files, and takes effect when this object goes.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  [[nodiscard]] static bool any_has_come();

 private:
  std::vector<int> held_;
};

}  // namespace fatwood
