#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "object/ptx_piece.h"

namespace fatwood::object {

// Makes modules of the pieces of one file and one architecture, in which each kernel is as it would be among all.
class PtxJoiner {
 public:
  // `variables` is what cut_variables gave. All must outlive it.
  PtxJoiner(const PtxPiece& variables, std::span<const PtxPiece* const> kernels);

  // Whether another piece has something else under a name that this one has. A compiler that saw both might have made
  // either differently.
  [[nodiscard]] bool disagrees(const PtxPiece& kernel) const;
  // Whether it has to be in the one module that has the variables, and the functions whose addresses are taken.
  [[nodiscard]] bool needs_variables(const PtxPiece& kernel) const;
  // Whether the place of its dynamic shared memory turns on the order of all kernels' arrays, which no piece tells.
  [[nodiscard]] bool depends_on_order(const PtxPiece& kernel) const;

  [[nodiscard]] std::string join(std::span<const PtxPiece* const> kernels, bool with_variables) const;

 private:
  [[nodiscard]] std::string with_own_shared(const PtxPart& code, std::span<const PtxPart* const> parts) const;

  const PtxPiece& variables_;
  std::map<std::string_view, const PtxPart*> parts_;
  std::set<std::string_view> disputed_;
  std::set<std::string_view> pointed_to_;  // functions that may be
  std::map<std::string_view, std::set<std::string_view>> users_of_shared_;
  const PtxPart* most_aligned_ = nullptr;  // of the dynamic shared variables
};

[[nodiscard]] std::size_t size_of(const PtxPiece& piece);

}  // namespace fatwood::object
