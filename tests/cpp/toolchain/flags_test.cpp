#include <gmock/gmock.h>

#include "base/files.h"
#include "base/shell.h"
#include "deps/make_rule.h"
#include "toolchain/link/linker.h"
#include "toolchain/tools.h"

namespace fatwood {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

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
    return digest_of(
        visible_tools({"c++"}, {Store(folder.path() / "store"), {{"PATH", "wrappers:real"}}, folder.path()}));
  };
  const Digest before = fingerprint();
  write_file(folder.path() / "real/c++", "real");
  EXPECT_EQ(fingerprint(), before);
  write_file(folder.path() / "real/c++", "fake");
  EXPECT_NE(fingerprint(), before);
}

}  // namespace
}  // namespace fatwood
