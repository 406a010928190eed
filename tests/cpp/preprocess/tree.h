#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "base/files.h"
#include "preprocess/preprocess.h"

namespace fatwood {

inline void PrintTo(const Preprocessed& result, std::ostream* out) { *out << "a result of status " << result.status; }

// A folder with sources in src/, library headers in lib/, and a store. The parameter is the compiler.
class Tree : public testing::TestWithParam<std::string> {
 protected:
  Tree();

  [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& name, std::string_view text) const;

  // Runs the job as a new build would, after a pause that lets new files' times settle.
  Preprocessed run();
  Preprocessed run(std::string_view source);
  // Also expects the tokens, files, lines and diagnostics of the compiler's own -E.
  Preprocessed run_and_compare(std::string_view source);
  // What has changed since the result was made; empty if nothing.
  [[nodiscard]] std::string change_since(const Preprocessed& result) const;

 private:
  TemporaryFolder folder_;

 public:
  Store store;
  PreprocessJob job;
};

MATCHER(used_prefix, "") {
  *result_listener << arg.why_whole << arg.diagnostics;
  return arg.ok() && !arg.prefix.empty() && arg.why_whole.empty() && arg.inputs.why_uncacheable.empty();
}

MATCHER_P(was_whole_because, cause, "") {
  *result_listener << "the reason is '" << arg.why_whole << "'";
  return arg.prefix.empty() && arg.why_whole.find(cause) != std::string::npos;
}

inline auto compilers() { return testing::Values("g++", "clang++"); }
inline std::string compiler_name(const testing::TestParamInfo<std::string>& info) {
  return info.param == "g++" ? "gcc" : "clang";
}

}  // namespace fatwood
