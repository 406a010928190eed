#include <gmock/gmock.h>

#include "slicer/sliced.h"

namespace fatwood::slicer {
namespace {

TEST(MissingBodies, AVariableInAnUnnamedNamespaceIsNoFunction) {
  const Sliced sliced("struct A {};\ninline int operator+(A, A) { return 1; }", "A a;");
  EXPECT_THAT(sliced.misses("_Zpl1AS_"), testing::SizeIs(1));
  // As `extern __shared__` makes them.
  EXPECT_THAT(sliced.misses("_ZN12_GLOBAL__N_14smemE"), testing::IsEmpty());
}

}  // namespace
}  // namespace fatwood::slicer
