#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include "base/error.h"
#include "base/text.h"

namespace fatwood {

// Whether the action throws an Error of this kind whose message has this text in it.
template <typename Action>
testing::AssertionResult throws(ErrorKind kind, std::string_view text, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.kind() == kind && contains(error.what(), text)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it threw kind " << static_cast<int>(error.kind()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "it threw nothing";
}

}  // namespace fatwood
