#include "slicer/sliced.h"

namespace fatwood::slicer {
namespace {

constexpr std::size_t amd_device = 1;

TEST(Hip, KeepsWhatALaunchTurnsInto) {
  const Sliced sliced("int hipLaunchKernel(); int __hipPushCallConfiguration(); int hipFree();", "", {.hip = true});
  EXPECT_TRUE(sliced.keeps("hipLaunchKernel"));
  EXPECT_TRUE(sliced.keeps("__hipPushCallConfiguration"));
  EXPECT_FALSE(sliced.keeps("hipFree"));
}

TEST(Hip, KeepsTheBodyOfWhatTheBackEndCouldTakeForItsOwn) {
  const Sliced sliced("__attribute__((device)) inline float pow(float x, float y) { return x + y; }",
                      "__attribute__((global)) void k(decltype(pow(1, 2))* p) {}", {.hip = true});
  EXPECT_TRUE(sliced.keeps("x + y", amd_device));
}

TEST(Hip, AConstantThatIsNeverDefinedDoesNotBringHostCodeToTheDevice) {
  const std::string library =
      "template <class T> struct Trait { static const __attribute__((constant)) bool value = true; };\n"
      "inline int on_host() { return Trait<int>::value + 41; }\n";
  const char* user = "int use() { return on_host(); }";
  EXPECT_FALSE(Sliced(library, user, {.hip = true}).keeps("+ 41", amd_device));
  const std::string definition = "template <class T> const bool Trait<T>::value;";
  EXPECT_TRUE(Sliced(library + definition, user, {.hip = true}).keeps("+ 41", amd_device));
}

}  // namespace
}  // namespace fatwood::slicer
