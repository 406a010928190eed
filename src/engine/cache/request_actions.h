#pragma once

#include <optional>
#include <string>
#include <vector>

#include "action/action.h"
#include "engine/options.h"
#include "plan/request.h"
#include "toolchain/tools.h"

namespace fatwood {

// The actions that a request comes to. They hold all that is known without reading a source, and making them starts no
// process but a wrapper script.
class RequestActions {
 public:
  RequestActions(const Request& request, const BuildOptions& options);

  [[nodiscard]] Action unit(std::size_t position) const;
  [[nodiscard]] Action link(const std::vector<Digest>& objects) const;
  // For a product that came without its objects.
  [[nodiscard]] Action whole() const;

  // The part that stands for the tools as they are found.
  [[nodiscard]] Digest tools() const {
    return (hipcc_ == Digest() ? Hasher() : Hasher().add(hipcc_)).add(cxx_).add(nvcc_).add(wrappers_).finish();
  }
  // What ask_wrappers said.
  [[nodiscard]] const Digest& wrappers() const { return wrappers_; }
  // The tools that the request's commands and PATH lead to, as far as that is known without starting one.
  [[nodiscard]] const Fingerprints& compilers() const { return compilers_; }

 private:
  [[nodiscard]] Action action_of(Hasher tool, Arguments arguments, std::string output) const;

  const Request& request_;
  const BuildOptions& options_;
  Fingerprints compilers_;
  Digest wrappers_;
  Digest cxx_;
  Digest nvcc_;
  Digest hipcc_;
  Digest linker_;
};

}  // namespace fatwood
