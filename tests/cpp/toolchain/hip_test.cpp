#include "toolchain/hip/hip.h"

#include <gmock/gmock.h>

#include <random>

#include "base/text.h"
#include "flags/summary.h"
#include "toolchain/describe.h"

namespace fatwood {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Quotes each word of each line, as the driver does.
std::string as_listed(std::string_view lines) {
  std::string text = "clang version 19\n";
  for (const std::string_view line : split(trim(lines), '\n')) text += " \"" + replace_all(line, " ", "\" \"") + "\"\n";
  return text;
}

constexpr std::string_view hip_commands = R"(
/clang -cc1 -emit-obj -fcuda-is-device -target-cpu gfx908 -D A -O3 -cuid=1 -o /tmp/a.o -x hip /dev/null
/lld -shared -o /tmp/a.out /tmp/a.o
/clang -cc1 -emit-obj -fcuda-is-device -target-cpu gfx90a -D A -O3 -cuid=1 -o /tmp/b.o -x hip /dev/null
/lld -shared -o /tmp/b.out /tmp/b.o
/clang-offload-bundler -input=/dev/null -input=/tmp/a.out -input=/tmp/b.out -output=/tmp/c.hipfb
/clang -cc1 -emit-obj -D A -fdebug-compilation-dir=/fatwood-directory -fcuda-include-gpubinary /tmp/c.hipfb -cuid=1 -o u.o -x hip /dev/null
)";

UnitPlan hip_plan_of(std::string_view commands) {
  return split_hip(parse_clang_listing(as_listed(commands)), {"/src/k.hip", "/here", "ours"});
}

TEST(Hip, NoCompileWaitsForAnother) {
  const UnitPlan plan = hip_plan_of(hip_commands);
  ASSERT_EQ(plan.why_plain, "");
  EXPECT_THAT(prerequisites(plan.steps), ElementsAre(IsEmpty(), ElementsAre(0), IsEmpty(), ElementsAre(2),
                                                     ElementsAre(1, 3), IsEmpty(), ElementsAre(4, 5)));
  EXPECT_EQ(plan.views.at(0).name, "host");
  EXPECT_THAT(plan.views.at(2).flags, ElementsAre("-D", "A", "-O3", "-x", "hip"));
  EXPECT_THAT(plan.steps[5].arguments, testing::IsSupersetOf({"-cuid=ours", "-fdebug-compilation-dir=/here"}));
  EXPECT_THAT(plan.steps[5].arguments, Contains("-D")) << "the user's files are compiled as they were written";
  EXPECT_THAT(describe(plan), Not(HasSubstr("/tmp/")));
}

TEST(Hip, AnUnknownListingStillTellsWhatIsRead) {
  for (const auto& [from, to] : {std::pair("/lld", "/clang-linker-wrapper"), std::pair("-emit-obj", "-emit-llvm-bc"),
                                 std::pair("-fcuda-include-gpubinary /tmp/c.hipfb ", "")}) {
    const UnitPlan plan = hip_plan_of(replace_all(hip_commands, from, to));
    EXPECT_THAT(plan.why_plain, HasSubstr("not understood")) << to;
    EXPECT_EQ(plan.views.size(), 3);
  }
}

TEST(Hip, AMangledListingIsPlannedOrRefused) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text = as_listed(hip_commands);
    for (int cut = 0; cut < 3; ++cut) text.erase(random() % text.size(), random() % 30);
    const UnitPlan plan = split_hip(parse_clang_listing(text), {"/src/k.hip", "/here", "ours"});
    if (!plan.why_plain.empty()) continue;
    ASSERT_EQ(plan.views.at(0).name, "host") << text;
    for (const Step& step : plan.steps) ASSERT_FALSE(step.inputs.empty() || step.outputs.empty()) << text;
  }
}

TEST(Hip, RelocatableCodeAndSavedTemporariesAreCompiledWhole) {
  const Arguments usual = {"-x", "hip", "--offload-arch=gfx90a", "-fno-gpu-rdc", "-mllvm", "-enable-post-misched=0"};
  EXPECT_EQ(classify_hip_flags(usual).why_plain, "");
  for (const std::string flag : {"-fgpu-rdc", "--save-temps=obj"}) {
    EXPECT_THAT(classify_hip_flags(Arguments{"-Xarch_device", flag}).why_plain, HasSubstr(flag));
  }
}

}  // namespace
}  // namespace fatwood
