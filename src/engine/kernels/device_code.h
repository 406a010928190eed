#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "base/codec.h"
#include "object/ptx_piece.h"
#include "plan/plan.h"
#include "slicer/kernels/kernel_text.h"
#include "toolchain/nvcc/shard_text.h"

namespace fatwood {

struct Kernel {
  std::string symbol;
  std::string address;  // an expression that instantiates it; empty if there is none
  KernelTag tag;
  Digest reach;  // of all that its code can depend on
  std::size_t weight = 0;
  bool has_state = false;  // all that have are always in one batch
};

// A file's device code for one architecture, before any kernel is compiled.
struct DeviceCode {
  Step compile;  // of all kernels together
  slicer::KernelText text;
  slicer::KernelText lean_text;  // much quicker to compile, for kernels that have an address
  std::vector<Kernel> kernels;   // by definition and symbol
  object::PtxPiece variables;
  std::string printed;  // of all but the kernels' bodies
};

// The kernels have to be compiled together. The message is the reason.
class CannotSplit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <>
struct Stored<object::PtxPart> {
  using Part = object::PtxPart;
  static constexpr std::tuple members{&Part::kind, &Part::name, &Part::text, &Part::shared, &Part::has_pointers};
};

}  // namespace fatwood
