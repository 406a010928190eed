#pragma once

#include <memory>
#include <string>

#include "base/descriptor.h"
#include "base/environment.h"

namespace fatwood {

// GNU make's pool of job slots. A command has one slot of its own, and borrows one for each further job.
class Jobserver {
 public:
  // Null unless MAKEFLAGS names one that can be reached.
  [[nodiscard]] static std::shared_ptr<Jobserver> find(const Environment& environment);

  explicit Jobserver(Descriptor pipe) : pipe_(std::move(pipe)) {}
  ~Jobserver() { keep_at_most(0); }

  // Whether it holds so many borrowed slots now. It does not wait.
  [[nodiscard]] bool borrow_up_to(std::size_t count);
  void keep_at_most(std::size_t count);

 private:
  Descriptor pipe_;
  std::string tokens_;  // make wants the same bytes back
};

}  // namespace fatwood
