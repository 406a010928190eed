#include "toolchain/flags.h"

#include <gmock/gmock.h>

#include "base/shell.h"
#include "toolchain/dependencies.h"
#include "toolchain/fingerprint.h"
#include "toolchain/linker.h"
#include "toolchain/nvcc_options.h"

namespace fatwood {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

FlagSummary host(std::string_view flags) { return classify_host_flags(split_shell_words(flags)); }

TEST(Flags, PreprocessorAndLinkerFlagsAreLeftOutOfTheCompile) {
  const FlagSummary summary =
      host("-DA=1 -D -flto -I x -isystem y -include z.h -O3 -lm -fPIC --param a=1 -Wall -std=c++17");
  EXPECT_EQ(summary.obstacle, "");
  EXPECT_THAT(summary.compiling, ElementsAre("-O3", "-fPIC", "--param", "a=1", "-Wall", "-std=c++17"));
  EXPECT_FALSE(summary.positions_matter);
}

TEST(Flags, UnsafeAndUnknownFlagsAreNamedAsObstacles) {
  for (const char* flag : {"-flto=auto", "-fkeep-inline-functions", "--coverage", "-fprofile-use=a", "-save-temps",
                           "-xc", "@flags.rsp", "-g3", "-Wp,-MD,a", "-fplugin=a.so", "-B/opt", "--never-heard-of"}) {
    EXPECT_THAT(host(flag).obstacle, HasSubstr(flag));
  }
  for (const char* flag : {"-rdc=true", "-dlto", "--keep", "--options-file", "-src-in-ptx"}) {
    EXPECT_THAT(classify_nvcc_flags(Arguments{flag}).obstacle, HasSubstr(flag));
  }
  EXPECT_EQ(classify_nvcc_flags(split_shell_words("-rdc=false --use_fast_math -Xptxas -v")).obstacle, "");
}

TEST(Flags, DebugInformationAndSanitizersMakePositionsMatter) {
  EXPECT_TRUE(host("-g").positions_matter);
  EXPECT_TRUE(host("-fsanitize=undefined").positions_matter);
  EXPECT_FALSE(host("-g0").positions_matter);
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

TEST(Dependencies, EscapedAndUnescapedNamesAreRead) {
  const TemporaryFolder folder;
  write_file(folder.path() / "as ld writes", "");
  EXPECT_THAT(parse_dependencies("o: /a\\ b /c$$d \\\n /e\\#f g \\\n  as ld writes\n\n/phony:\n", folder.path()),
              UnorderedElementsAre("/a b", "/c$d", "/e#f", folder.path() / "g", folder.path() / "as ld writes"));
}

TEST(Linker, LibrariesAreLookedForUpToTheFirstFolderThatHasThem) {
  const TemporaryFolder folder;
  make_folders(folder.path() / "b");
  write_file(folder.path() / "b/libx.a", "");
  const Request request{.cxx = {"c++"},
                        .link_flags = split_shell_words("-lx -La -Wl,-L,b -Lc"),
                        .working_directory = folder.path(),
                        .environment = current_environment()};
  EXPECT_THAT(library_candidates(request), ElementsAre(folder.path() / "a/libx.so", folder.path() / "a/libx.a",
                                                       folder.path() / "b/libx.so", folder.path() / "b/libx.a"));
}

TEST(Linker, AFasterOneIsUsedOnlyWhereLinkersAgree) {
  const TemporaryFolder folder;
  write_file_atomically(folder.path() / "ld.mold", "", true);
  write_file(folder.path() / "libarchive.a", "");
  const auto choice = [&](std::string_view flags) {
    return faster_linker({.cxx = {"c++"},
                          .link_flags = split_shell_words(flags),
                          .working_directory = folder.path(),
                          .environment = {{"PATH", folder.path()}}});
  };
  EXPECT_EQ(choice("-L. -lshared"), "mold");
  EXPECT_EQ(choice("-L. -larchive"), "");
  EXPECT_EQ(choice("-fuse-ld=bfd"), "");
}

TEST(Fingerprint, ACompilerFurtherAlongThePathCounts) {
  const TemporaryFolder folder;
  for (const char* name : {"wrappers", "real"}) {
    make_folders(folder.path() / name);
    write_file(folder.path() / name / "c++", name);
  }
  const auto fingerprint = [&] {
    return digest_of(visible_tools({"c++"}, {{"PATH", "wrappers:real"}}, folder.path()));
  };
  const Digest before = fingerprint();
  write_file(folder.path() / "real/c++", "real");
  EXPECT_EQ(fingerprint(), before);
  write_file(folder.path() / "real/c++", "fake");
  EXPECT_NE(fingerprint(), before);
}

}  // namespace
}  // namespace fatwood
