#include "driver/extension/registrations.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

namespace fatwood {
namespace {

using testing::ElementsAre;

constexpr std::string_view symbols =
    "_ZL29TORCH_LIBRARY_static_init_one _ZN2nsL36STABLE_TORCH_LIBRARY_static_init_twoE "
    "_ZN12_GLOBAL__N_131TORCH_LIBRARY_static_init_threeE _ZL43TORCH_LIBRARY_FRAGMENT_static_init_my_ops_2 ";

TEST(Registrations, NamespacesComeFromMangledNames) {
  const Registrations found = find_registrations(symbols);
  EXPECT_THAT(found.libraries, ElementsAre("one", "three", "two"));
}

TEST(Registrations, AnImplementationCountsButAMessageDoesNot) {
  EXPECT_TRUE(find_registrations("_ZL40TORCH_LIBRARY_IMPL_static_init_ops_CPU_3").any);
  EXPECT_FALSE(find_registrations("Did you mean TORCH_LIBRARY_FRAGMENT?").any);
}

TEST(Registrations, AnyPartOfASymbolTableYieldsOnlyItsOwnText) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string part(symbols.substr(random() % symbols.size(), random() % symbols.size()));
    for (const std::string& name : find_registrations(part).libraries) EXPECT_THAT(part, testing::HasSubstr(name));
  }
}

}  // namespace
}  // namespace fatwood
