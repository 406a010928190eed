#include "base/lacks.h"
#include "base/text.h"
#include "engine/project.h"

namespace fatwood {
namespace {

using testing::HasSubstr;

class Verify : public Project {
 protected:
  Verify() {
    options.verify = true;
    options.report = path("report");
    write("lib/pick.h", "inline int pick(long) { return 1; }\ninline int pick(int) { return 2; }\nstruct Unused {};\n");
    add_source("main.cpp", "#include <pick.h>\nint main() { return pick(0); }\n");
  }

  // Runs a sed script on the text of each slice, just before the compiler reads it.
  void tamper_with_slices(const std::string& script) const {
    write("hook", "for word; do case $word in *.restored/*.cpp) sed -i '" + script + "' $word; esac; done");
  }
};

TEST_F(Verify, ComparesEvenWhatIsCachedWithTheUsersOwnCommand) {
  options.verify = false;
  EXPECT_EQ(answer(), 2);
  EXPECT_EQ(result.units[0].verdict, "");

  options.verify = true;
  EXPECT_EQ(answer(), 2);
  EXPECT_EQ(mode(), "sliced");
  EXPECT_EQ(result.warnings, "");
  EXPECT_THAT(steps_run(), testing::ElementsAre("verify compile whole", "verify sliced compile"));
  EXPECT_THAT(calls(), HasSubstr(" -c " + path("main.cpp").native()));
  EXPECT_THAT(read_file(options.report), HasSubstr(R"("verdict":"same")"));
}

TEST_F(Verify, FiresOnAFaultOfPreprocessing) {
  write("hook", "set -- \"$@\" -DCOMPILING");
  write("lib/pick.h",
        "#ifdef COMPILING\ninline int pick(int) { return 2; }\n#endif\ninline int pick(long) { return 1; }\n");
  EXPECT_TRUE(fails_with("refers to pick(int) in the whole build, and to pick(long) in the sliced"));
}

TEST_F(Verify, FiresWhenAWarningIsLost) {
  write("main.cpp", "#include <pick.h>\nint main() { int unused; return pick(0); }\n");
  request.sources[0].flags.emplace_back("-Wall");
  tamper_with_slices("s/int unused;/[[maybe_unused]] &/");
  EXPECT_TRUE(fails_with("[-Wunused-variable] is missing"));
}

TEST_F(Verify, FiresWhenTheBestOverloadIsCut) {
  tamper_with_slices("/pick(int)/d");
  options.verify = false;
  ASSERT_EQ(answer(), 1) << "the fault must be a silent one";

  options.verify = true;
  EXPECT_TRUE(fails_with("refers to pick(int) in the whole build, and to pick(long) in the sliced"));
  EXPECT_TRUE(fails_with("slicing changes the code of " + path("main.cpp").native()));
  EXPECT_THAT(read_file(options.report), HasSubstr(R"("verdict":"different")"));
}

TEST_F(Verify, ComparesOptimisedCodeAndCodeThatNeedsTheOptimiser) {
  write("lib/pick.h", R"(
    extern int too_late() __attribute__((error("not folded")));
    __attribute__((always_inline)) inline int pick(int x) { return __builtin_constant_p(x) ? 2 : too_late(); })");
  request.sources[0].flags.emplace_back("-O3");
  EXPECT_EQ(answer(), 2);
  EXPECT_EQ(result.units[0].verdict, "same");
}

TEST_F(Verify, FiresWhenOnlyTheSliceCompiles) {
  write("lib/pick.h", "inline int pick(int) { return 2; }\nstruct Unused { no_such_type member; };\n");
  EXPECT_TRUE(fails_with("the source does not"));
}

// The unused function makes Clang instantiate and compile `leaf` before `guard`, which then needs no clean-up.
class VerifyWithClang : public Verify {
 protected:
  void SetUp() override {
    if (!find_program("clang++", request.environment)) return lacks("clang++ is not on PATH");
    write_file_atomically(path("c++"), replace_all(read_file(path("c++")), "exec c++", "exec clang++"), true);
    write("lib/pick.h", R"(
      inline int pick(long) { return 1; }
      inline int pick(int) { return 2; }
      template <typename T> T leaf(T x) { return x; }
      template <typename T> T guard(T x) noexcept { return leaf(x) + 0; }
      struct Unused { int sooner() { return leaf(1); } };
      inline int fail() { throw 1; })");
    write("main.cpp",
          "#include <pick.h>\nint main() { try { fail(); } catch (int) { return guard(pick(0)) + leaf(0); }"
          " return guard(0) + leaf(0); }\n");
  }
};

TEST_F(VerifyWithClang, LetsCleanUpPassThatOnlyTheOrderOfFunctionsCauses) {
  EXPECT_EQ(answer(), 2);
  EXPECT_EQ(mode(), "sliced");
  EXPECT_EQ(result.units[0].verdict, "same");
  EXPECT_THAT(steps_run(), testing::Contains("verify without clean-up compile whole"));
}

TEST_F(VerifyWithClang, FiresOnAChangeInAHandler) {
  tamper_with_slices("/pick(int)/d");
  EXPECT_TRUE(fails_with("only the whole refers to pick(int); only the sliced refers to pick(long)"));
}

TEST_F(VerifyWithClang, FiresOnAddedCodeThatIsNoCleanUp) {
  tamper_with_slices("s/leaf(x) + 0/leaf(x) + leaf(x)/");
  EXPECT_TRUE(fails_with("guard<int>(int)"));
}

}  // namespace
}  // namespace fatwood
