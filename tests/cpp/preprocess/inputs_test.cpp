#include <thread>

#include "preprocess/tree.h"

namespace fatwood {
namespace {

using testing::HasSubstr;

class Reads : public Tree {
 protected:
  // With a prefix and without, a result is fresh until the file is written, and then names it.
  void expect_to_notice(std::string_view source, const std::string& file, const std::string& phrase,
                        const std::string& without_prefix = "") {
    const Preprocessed joined = run(source);
    EXPECT_THAT(joined, used_prefix());
    job.use_prefix = false;
    const Preprocessed whole = run();
    job.use_prefix = true;
    EXPECT_EQ(change_since(joined) + change_since(whole), "");
    write(file, "int changed;\n");
    EXPECT_EQ(change_since(joined), path(phrase));
    EXPECT_EQ(change_since(whole), path(without_prefix.empty() ? phrase : without_prefix));
  }
};
INSTANTIATE_TEST_SUITE_P(, Reads, compilers(), compiler_name);

TEST_P(Reads, NoticeEdits) {
  write("lib/a.h", "#include <b.h>\n");
  write("lib/b.h", "int unchang;\n");
  write("src/own.h", "");
  for (const std::string file : {"lib/b.h", "src/own.h", "src/main.cpp"}) {
    expect_to_notice("#include <a.h>\nint x;\n#include \"own.h\"\n", file, file + " has changed");
  }
}

TEST_P(Reads, NoticeAHeaderThatShadowsAnother) {
  write("lib/a.h", "#include <deep/b.h>\n#include \"c.h\"\n");
  write("late/deep/b.h", "");
  write("late/c.h", "");
  make_folders(path("early"));
  job.flags.insert(job.flags.end(), {"-I", path("missing/too"), "-I", path("early"), "-idirafter", path("late")});
  expect_to_notice("#include \"a.h\"\n", "lib/c.h", "lib/c.h is new");
  expect_to_notice("#include \"a.h\"\n", "early/deep/b.h", "early/deep is new");
  expect_to_notice("#include \"a.h\"\n", "missing/too/a.h", "missing/too is new",
                   GetParam() == "g++" ? "" : "missing is new");
  expect_to_notice("#include \"a.h\"\n", "src/a.h", "src/a.h is new");
}

TEST_P(Reads, NoticeAHeaderThatWasTestedFor) {
  write("lib/a.h", "#define HAVE(x) __has_include(x)\n#define HAVE_C __has_include(<c.h>)\n#if HAVE(<b.h>)\n#endif\n");
  for (const std::string file : {"lib/b.h", "lib/c.h"}) expect_to_notice("#include <a.h>\n", file, file + " is new");
}

TEST_P(Reads, NoticeAHeaderWhoseNameMacrosMakeUp) {
  write("lib/first.h", "");
  write("lib/a.h", "#define TEXT(x) #x\n#if __has_include(TEXT(b.h))\n#endif\n");
  expect_to_notice("#include <first.h>\n#include <a.h>\n", "lib/b.h", "lib/b.h is new");
}

// GCC looks beside a system header's real path, if that is the shorter.
TEST_P(Reads, NoticeALinkThatLeadsToTheSameHeaderWithOtherNeighbours) {
  const std::string link = path("lib/the-current-release");
  Preprocessed last;
  for (const std::string release : {"v1", "v2"}) {
    write(release + "/a.h", "#include \"b.h\"\n");
    write(release + "/b.h", "int " + release + ";\n");
    fs::remove(link);
    fs::create_directory_symlink(path(release), link);
    EXPECT_EQ(change_since(last).empty(), release == "v1");
    last = run_and_compare("#include <the-current-release/a.h>\n");
    EXPECT_THAT(last, used_prefix());
  }
}

TEST_P(Reads, IgnoreTouchesAndUnrelatedFiles) {
  write("lib/a.h", "int a;\n");
  const Preprocessed result = run("#include \"a.h\"\n");
  write("lib/a.h", "int a;\n");
  write("lib/unrelated.h", "");
  write("src/main.so", "");
  EXPECT_EQ(change_since(result), "");
  EXPECT_EQ(run().inputs.lists, result.inputs.lists);
  fs::remove(path("lib/a.h"));
  EXPECT_EQ(change_since(result), path("lib/a.h is gone"));
}

TEST_P(Reads, TakeOnTheIdentityOfATouchedFile) {
  const Preprocessed result = run("int a;\n");
  const auto saved = [&] { return store.read_record("inputs", result.inputs.lists.back()); };
  const auto before = saved();
  write("src/main.cpp", "int a;\n");
  std::this_thread::sleep_for(std::chrono::milliseconds(25));
  EXPECT_EQ(change_since(result), "");
  EXPECT_NE(saved(), before);
}

TEST_P(Reads, DescribeTheVersionThatWasRead) {
  write("lib/a.h", "int first;\n");
  job.run = [&](const Command& command) {
    ProcessResult result = run_process(command);
    if (result.standard_output.find("int first;") != std::string::npos) write("lib/a.h", "int later;\n");
    return result;
  };
  const Preprocessed result = run("#include <a.h>\n");
  EXPECT_THAT(result.text(), HasSubstr("int later;"));
  EXPECT_EQ(result.inputs.why_uncacheable + change_since(result), "");
}

TEST_P(Reads, AreDistrustedWhileAFileKeepsChanging) {
  job.use_prefix = false;
  for (const std::string file : {"lib/a.h", "src/main.cpp"}) {
    write("lib/a.h", "");
    job.run = [&](const Command& command) {
      ProcessResult result = run_process(command);
      append_to_file(path(file), "int more;\n");
      return result;
    };
    EXPECT_THAT(run("#include <a.h>\n").inputs.why_uncacheable, HasSubstr(file));
  }
}

}  // namespace
}  // namespace fatwood
