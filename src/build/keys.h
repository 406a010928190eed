#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/digest.h"
#include "build/build.h"
#include "toolchain/fingerprint.h"

namespace fatwood {

// The keys of a request's results. They hold all that is known without reading a source, and start no process
// but a wrapper script.
class RequestKeys {
 public:
  RequestKeys(const Request& request, const BuildOptions& options);

  [[nodiscard]] Digest unit(std::size_t position) const;
  [[nodiscard]] Digest link(const std::vector<Digest>& objects) const;
  // For a product that came without its objects.
  [[nodiscard]] Digest whole() const;

  // The part that stands for the tools as they are found.
  [[nodiscard]] Digest tools() const {
    return (hipcc_ == Digest() ? Hasher() : Hasher().add(hipcc_)).add(cxx_).add(nvcc_).add(wrappers_).finish();
  }
  // What ask_wrappers said.
  [[nodiscard]] const Digest& wrappers() const { return wrappers_; }
  // The tools that the request's commands and PATH lead to, as far as that is known without starting one.
  [[nodiscard]] const Stamps& compilers() const { return compilers_; }

 private:
  const Request& request_;
  Stamps compilers_;
  Digest wrappers_;
  Digest common_;
  Digest cxx_;
  Digest nvcc_;
  Digest hipcc_;
  Digest linker_;
};

}  // namespace fatwood
