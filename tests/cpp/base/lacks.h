#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/process.h"

namespace fatwood {

// Skips the test, or fails it under CI, which must have everything. The caller then returns.
inline void lacks(const std::string& reason) {
  if (!variable(current_environment(), "CI").empty()) FAIL() << reason;
  GTEST_SKIP() << reason;
}

}  // namespace fatwood
