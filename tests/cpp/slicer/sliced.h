#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "slicer/slice.h"

namespace fatwood::slicer {

// What a preprocessor makes of a file that includes one system header.
inline std::string preprocessed(std::string_view library, std::string_view user) {
  return "# 1 \"use.cpp\"\n# 1 \"lib.h\" 1 3\n" + std::string(library) + "\n# 2 \"use.cpp\" 2\n" + std::string(user) +
         "\n";
}

// A slice with the texts that it refers to. For CUDA and HIP the host's view and one device's are alike.
class Sliced {
 public:
  Sliced(std::string_view library, std::string_view user, const Options& options = {})
      : whole_(preprocessed(library, user)),
        views_(options.cuda || options.hip ? 2 : 1, whole_),
        slice_(views_, options) {}

  Slice* operator->() { return &slice_; }

  [[nodiscard]] testing::AssertionResult keeps(std::string_view piece, std::size_t view = 0) const {
    const std::string text = slice_.text(view);
    return testing::AssertionResult(text.find(piece) != std::string::npos) << "the slice is\n" << text;
  }

  [[nodiscard]] std::vector<std::string> misses(const std::string& symbol) const {
    return slice_.missing_bodies(0, std::vector{symbol});
  }

 private:
  std::string whole_;
  std::vector<std::string_view> views_;
  Slice slice_;
};

}  // namespace fatwood::slicer
