#pragma once

#include <functional>
#include <string>
#include <unordered_set>

#include "preprocess/search_path.h"

namespace fatwood::preprocess {

// The paths that a preprocessor tries in the searches that we know of. What it tries besides, it was told by something
// that its output does not show: #embed, or __has_include of a name that macros make up.
class ExpectedPaths {
 public:
  explicit ExpectedPaths(const SearchPath& search_path);

  void add(const HeaderSearch& lookup);

  [[nodiscard]] bool has(std::string_view spelled) const;

 private:
  using Texts = std::unordered_set<std::string, TextHash, std::equal_to<>>;

  Texts folders_;
  Texts names_;  // within any of those
  Texts paths_;
};

}  // namespace fatwood::preprocess
