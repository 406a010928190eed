#include <gmock/gmock.h>

#include "base/files.h"
#include "base/shell.h"
#include "flags/nvcc.h"
#include "flags/suffixes.h"
#include "flags/summary.h"

namespace fatwood {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

FlagSummary host(std::string_view flags) { return classify_host_flags(split_shell_words(flags)); }

TEST(Flags, PreprocessorAndLinkerFlagsAreLeftOutOfTheCompile) {
  const FlagSummary summary =
      host("-DA=1 -D -flto -I x -isystem y -include z.h -O3 -lm -fPIC --param a=1 -Wall -std=c++17");
  EXPECT_EQ(summary.why_plain, "");
  EXPECT_THAT(summary.compiling, ElementsAre("-O3", "-fPIC", "--param", "a=1", "-Wall", "-std=c++17"));
  EXPECT_FALSE(summary.positions_matter);
}

TEST(Flags, UnsafeAndUnknownFlagsAreNamedAsObstacles) {
  for (const char* flag :
       {"-flto=auto", "-fkeep-inline-functions", "--coverage", "-fprofile-use=a", "-save-temps", "-xc", "@flags.rsp",
        "-g3", "-Wp,-MD,a", "-fplugin=a.so", "-B/opt", "--never-heard-of", "-Wunused-macros", "-Werror=unused-macros",
        "-Weverything", "-fsanitize=address", "-Wp,-DA,-include,a.h"}) {
    EXPECT_THAT(host(flag).why_plain, HasSubstr(flag));
  }
  for (const char* flag : {"-dlto", "--keep", "--options-file", "-src-in-ptx"}) {
    EXPECT_THAT(classify_nvcc_flags(Arguments{flag}).why_plain, HasSubstr(flag));
  }
  EXPECT_EQ(classify_nvcc_flags(split_shell_words("-rdc=true --use_fast_math -Xptxas -v")).why_plain, "");
}

TEST(Flags, DebugInformationAndSanitizersMakePositionsMatter) {
  EXPECT_TRUE(host("-g").positions_matter);
  EXPECT_TRUE(host("-fsanitize=undefined").positions_matter);
  EXPECT_FALSE(host("-g0").positions_matter);
  EXPECT_FALSE(host("-g -O2 -g0").positions_matter);
  EXPECT_TRUE(host("-g -g0 -g").positions_matter);
}

TEST(Flags, FilesThatFlagsNameAreFound) {
  const TemporaryFolder folder;
  for (const char* name : {"a", "b", "c", "d"}) write_file(folder.path() / name, "");
  EXPECT_THAT(files_named_by(split_shell_words("@a -Wl,--version-script=b c -DX=d -fplugin=absent -I."), folder.path()),
              ElementsAre(folder.path() / "a", folder.path() / "b", folder.path() / "c"));
  write_file(folder.path() / "Voxel-Map", "");
  EXPECT_THAT(
      files_named_by(split_shell_words("-Wl,-Map,a -Wl,-Map=b @Voxel-Map -Xptxas=--options-file=d"), folder.path()),
      ElementsAre(folder.path() / "Voxel-Map", folder.path() / "d"));
}

TEST(Flags, NvccGetsADefaultOnlyForAnOptionThatItLacks) {
  const auto needed = [](const char* flags) { return nvcc_defaults({"-O3", "-std=c++17"}, split_shell_words(flags)); };
  EXPECT_THAT(needed("-Xptxas -O2 -Xcompiler -std=c++20"), ElementsAre("-O3", "-std=c++17"));
  EXPECT_THAT(needed("-O1"), ElementsAre("-std=c++17"));
  EXPECT_THAT(needed("--optimize 1 --std c++20"), ElementsAre());
}

TEST(Flags, AValueIsFoundHoweverItIsSpelled) {
  EXPECT_THAT(values_of(split_shell_words("-Ia -I b -D -Ic -I- -Xlinker -Id -Ie,f -I"), {"-I"}),
              ElementsAre("a", "b", "e,f"));
  EXPECT_THAT(values_of(split_shell_words("-Ia,b -I=c --include-path d --include-path=e -Xcompiler -If"), {"-I"},
                        Dialect::nvcc),
              ElementsAre("a", "b", "c", "d", "e"));
  EXPECT_THAT(values_of(split_shell_words("-lineinfo -lm"), {"-l"}, Dialect::nvcc), ElementsAre("m"));
  EXPECT_THAT(parse_flags(Arguments{"--sysroot=a"}).at(0).with_value("b"), ElementsAre("--sysroot=b"));
}

TEST(Flags, WhatIsHandedOnCounts) {
  const auto nvcc = [](const char* flags) { return classify_nvcc_flags(split_shell_words(flags)); };
  EXPECT_EQ(host("-Wp,-D_FORTIFY_SOURCE=2,-UA -Wa,--noexecstack").why_plain, "");
  EXPECT_TRUE(host("-Wa,--noexecstack,-adhln=a.lst").writes_beside_object);
  EXPECT_TRUE(nvcc("-Xcompiler -fPIC,--coverage").writes_beside_object);
  EXPECT_TRUE(nvcc("-Xptxas=-lineinfo").positions_matter);
  EXPECT_TRUE(nvcc("-forward-unknown-to-host-compiler -gdwarf-4").positions_matter);
  EXPECT_FALSE(nvcc("-gencode arch=compute_90,code=sm_90 -Xcompiler -fPIC -default-stream null").positions_matter);
}

TEST(Suffixes, CaseTellsCFromCxx) {
  for (const char* name : {"a.cpp", "a.c++", "a.C", "a.cp"}) EXPECT_EQ(kind_of_file(name), FileKind::cxx) << name;
  EXPECT_EQ(kind_of_file("a.c"), FileKind::c);
  EXPECT_EQ(kind_of_file("cpp"), FileKind::other);
}

}  // namespace
}  // namespace fatwood
