#include "base/guarded_load.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/process.h"
#include "base/system.h"

namespace fatwood {
namespace {

class GuardedLoad : public testing::Test {
 protected:
  // A stripped library whose first static object notes its construction and destruction in a file.
  fs::path library_with(const std::string& rest, const Arguments& flags = {}) {
    write_file(folder.path() / "a.cpp", "#include <stdio.h>\n#define LOG \"" + (folder.path() / "log").native() + R"("
static void note(const char* text) { if (FILE* log = fopen(LOG, "a")) { fputs(text, log); fclose(log); } }
static struct First { First() { note("+"); } ~First() { note("-"); } } first;
)" + rest);
    Command command{{"c++", "-shared", "-fPIC", "-s", "a.cpp", "-o", "a.so"}, folder.path(), current_environment()};
    append(command.arguments, flags);
    EXPECT_EQ(run_process(command).standard_error, "");
    return folder.path() / "a.so";
  }

  [[nodiscard]] std::string notes() const { return try_read_file(folder.path() / "log").value_or(""); }

  TemporaryFolder folder;
};

TEST_F(GuardedLoad, RunsInitialisersOnceHoweverOftenTheLibraryIsOpened) {
  const fs::path library = library_with("");
  EXPECT_EQ(load_guarded(library), std::nullopt);
  EXPECT_EQ(notes(), "+");
  fs::create_hard_link(library, folder.path() / "b.so");
  EXPECT_NE(load_library((folder.path() / "b.so").c_str()), nullptr);
  EXPECT_EQ(load_guarded(library), std::nullopt);
  EXPECT_EQ(notes(), "+");
}

TEST_F(GuardedLoad, ReturnsWhatAnInitialiserThrowsAndUndoesTheOthers) {
  const fs::path library = library_with(
      "#include <stdexcept>\nstatic int second = (throw std::runtime_error(\"taken\"), 0);", {"-Wl,-z,now"});
  EXPECT_EQ(load_guarded(library), "taken");
  EXPECT_EQ(notes(), "+-");
  EXPECT_THAT(load_guarded(library).value_or(""), testing::HasSubstr("before"));
}

TEST_F(GuardedLoad, StopsAtAStatusThatTheLibraryIgnores) {
  const fs::path library = library_with(R"(extern "C" int check(int status) { return status; }
static int second = (check(0), note("2"), check(1), note("3"), 0);)");
  EXPECT_EQ(load_guarded(library, {"other", "check"}), "check has failed");
  EXPECT_EQ(notes(), "+2-");
}

TEST_F(GuardedLoad, LeavesALibraryThatCannotBeLoadedToTheCaller) {
  EXPECT_EQ(load_guarded(library_with("int absent(); static int second = absent();")), std::nullopt);
  EXPECT_EQ(notes(), "");
}

TEST_F(GuardedLoad, DoesNotRepeatInitialisersThatComeFirstByThemselves) {
  EXPECT_EQ(load_guarded(library_with("", {"-Wl,-z,initfirst"})), std::nullopt);
  EXPECT_EQ(notes(), "+");
}

}  // namespace
}  // namespace fatwood
