#include <thread>

#include "engine/explain.h"
#include "engine/project.h"

namespace fatwood {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Build = Project;

constexpr std::string_view returns_value = "#include <value.h>\nint main() { return VALUE; }\n";

TEST_F(Build, ALargeLibraryByDashIIsSlicedUnlessGccSpeaksOfIt) {
  std::string library;
  for (int number = 0; number < 8000; ++number) {
    const std::string text = std::to_string(number);
    library +=
        "inline int function_that_nothing_needs_" + text + "(int argument) { return argument * " + text + "; }\n";
  }
  write("vendor/big/all.h", library);
  const std::string start = "#include <big/all.h>\nint main() { return function_that_nothing_needs_2";
  add_source("main.cpp", start + "(1); }\n", {"-Ivendor", "-Wunused"});
  EXPECT_EQ(answer(), 2);
  EXPECT_EQ(steps_run(), Arguments({"check headers", "compile"}));
  EXPECT_LT(result.units[0].kept_tokens, 1000);
  write("main.cpp", start + "(2); }\n");
  EXPECT_EQ(answer(), 4);
  EXPECT_EQ(steps_run(), Arguments{"compile"});

  write("vendor/big/all.h", library + "inline void being_written() { int spare; }\n");
  EXPECT_EQ(answer(), 4);
  EXPECT_THAT(result.warnings, testing::HasSubstr("all.h:8001:35: warning"));
  write("vendor/big/all.h", library + "inline int being_written() { return misspelt; }\n");
  EXPECT_TRUE(fails_with("all.h:8001:37: error"));
}

TEST_F(Build, AnUnchangedRequestStartsNoProcess) {
  write("lib/x.h", "inline int used() { return 7; }\ninline int unused() { return 8; }\n");
  add_source("a.cpp", "#include <x.h>\nint main() { return used(); }\n");
  EXPECT_FALSE(find_fresh(request, options));
  EXPECT_EQ(answer(), 7);
  EXPECT_EQ(mode(), "sliced");
  EXPECT_LT(result.units[0].kept_tokens, result.units[0].tokens);
  EXPECT_EQ(answer(), 7);
  EXPECT_EQ(mode(), "cached");
  EXPECT_EQ(find_fresh(request, options).value().digest, result.digest);
  EXPECT_EQ(calls(), "");
}

TEST_F(Build, OnlyTheSourceWhoseHeaderChangedIsCompiledAndUndoingThatCompilesNothing) {
  write("lib/value.h", "#define VALUE 1\n");
  add_source("a.cpp", returns_value);
  add_source("b.cpp", "int other;\n");
  EXPECT_EQ(answer(), 1);
  write("lib/value.h", "#define VALUE 2\n");
  EXPECT_EQ(answer(), 2);
  EXPECT_THAT(explain_build("probe", options), HasSubstr("compiled because " + path("lib/value.h").native()));
  EXPECT_THAT(calls(), Not(HasSubstr("/b.cpp")));
  write("lib/value.h", "#define VALUE 1\n");
  EXPECT_EQ(answer(), 1);
  EXPECT_EQ(calls(), "");
}

TEST_F(Build, AHeaderThatShadowsAnotherIsSeenSlicedOrNot) {
  write("lib/value.h", "#define VALUE 1\n");
  add_source("a.cpp", returns_value, {"-Iearly"});
  for (const bool slice : {true, false}) {
    options.slice = slice;
    fs::remove_all(path("early"));
    EXPECT_EQ(answer(), 1);
    EXPECT_EQ(mode(), slice ? "sliced" : "plain");
    write("early/value.h", "#define VALUE 2\n");
    EXPECT_EQ(answer(), 2);
  }
}

TEST_F(Build, StartsAgainIfAStoredObjectIsGoneAtTheLink) {
  write("hook", R"(case "$*" in *-fwrapv*) [ -e removed ] || mv store removed ;; esac)");
  add_source("a.cpp", "int part() { return 1; }\n");
  add_source("b.cpp", "int part(); int main() { return part(); }\n");
  EXPECT_EQ(answer(), 1);
  request.sources[1].flags.emplace_back("-fwrapv");
  EXPECT_EQ(answer(), 1);
  EXPECT_TRUE(fs::exists(path("removed")));
}

TEST_F(Build, ANewCommentCompilesNothingUnlessTheCodeKnowsItsLine) {
  add_source("a.cpp", "int main() { return 1; }\n");
  EXPECT_EQ(answer(), 1);
  write("a.cpp", "// new\nint main() { return 1; }\n");
  EXPECT_EQ(answer(), 1);
  EXPECT_THAT(steps_run(), IsEmpty());
  write("a.cpp", "int main() { return __builtin_LINE(); }\n");
  EXPECT_EQ(answer(), 1);
  write("a.cpp", "// new\nint main() { return __builtin_LINE(); }\n");
  EXPECT_EQ(answer(), 2);
}

TEST_F(Build, WarningsAreReplayedWithTheRightLine) {
  add_source("a.cpp", "int main() { int idle; }\n", {"-Wall"});
  EXPECT_EQ(answer(), 0);
  std::string log;
  options.log = [&](std::string_view text) { log += text; };
  EXPECT_EQ(answer(), 0);
  EXPECT_THAT(log, HasSubstr("a.cpp:1:"));
  write("a.cpp", "\nint main() { int idle; }\n");
  EXPECT_EQ(answer(), 0);
  EXPECT_THAT(result.warnings, HasSubstr("a.cpp:2:"));
}

TEST_F(Build, AFailedSlicedStepIsHiddenBehindAPlainCompile) {
  add_source("a.cpp", "int main() { return 3; }\n");
  write("hook", R"(case "$*" in *.ii*) echo 'error: only sliced' >&2; exit 1 ;; esac)");
  EXPECT_EQ(answer(), 3);
  EXPECT_EQ(mode(), "plain");
  EXPECT_EQ(result.warnings, "");
  EXPECT_THAT(explain_build("probe", options), AllOf(HasSubstr("failed on the sliced text"), HasSubstr("only sliced")));
}

TEST_F(Build, AnErrorNamesTheUsersLineAndIsReportedAndTriedAgain) {
  options.report = path("report");
  add_source("a.cpp", "\nint main() { return typo; }\n");
  EXPECT_TRUE(fails_with("a.cpp:2:"));
  EXPECT_TRUE(fails_with("typo"));
  EXPECT_THAT(calls(), HasSubstr("-c -o "));
  EXPECT_THAT(read_file(options.report), AllOf(HasSubstr(R"("name":"probe")"), HasSubstr(R"("mode":"sliced")")));
}

TEST_F(Build, AGeneratedSourceIsCompiledAsIfAtItsPathWhateverIsThere) {
  write("in/beside.h", "#define VALUE 4\n");
  add_source("in/main.cpp", "another build's text");
  for (const bool slice : {true, false}) {
    options.slice = slice;
    request.generated = {{path("in/main.cpp"), "#include \"beside.h\"\nint main() { return VALUE; }\n"}};
    EXPECT_EQ(answer(), 4);
    EXPECT_EQ(mode(), slice ? "sliced" : "plain");
    request.generated[0].text = "\nint main() { return typo; }\n";
    EXPECT_TRUE(fails_with(path("in/main.cpp").native() + ":2:"));
  }
}

TEST_F(Build, AResponseFileSelectsPlainAndCountsAsAnInput) {
  write("flags", "-DVALUE=1");
  add_source("a.cpp", "int main() { return VALUE; }\n", {"@flags"});
  EXPECT_EQ(answer(), 1);
  EXPECT_THAT(result.units[0].reason, HasSubstr("@flags"));
  EXPECT_TRUE(find_fresh(request, options));
  write("flags", "-DVALUE=2");
  EXPECT_EQ(answer(), 2);
}

TEST_F(Build, AFileThatTheAssemblerIncludesIsNeverStale) {
  add_source("a.cpp",
             R"(asm(".data\nbyte: .incbin \"bytes\"\n.text"); extern "C" char byte; int main() { return byte; })");
  for (const char* bytes : {"\1", "\2"}) {
    write("bytes", bytes);
    EXPECT_EQ(answer(), bytes[0]);
  }
}

TEST_F(Build, AnEditDuringAPlainCompileThatIsUndoneIsNotCached) {
  options.slice = false;
  add_source("a.cpp", "int main() { return 1; }\n");
  write("hook", R"(sed -i s/1/2/ a.cpp; c++ "$@"; sed -i s/2/1/ a.cpp; exit)");
  EXPECT_EQ(answer(), 2);
  write("hook", "");
  EXPECT_EQ(answer(), 1);
}

TEST_F(Build, AChangedOrShadowedArchiveIsLinkedAgain) {
  add_source("a.cpp", "int f(); int main() { return f(); }\n");
  request.link_flags = {"-Learly", "-Llate", "-lf"};
  int value = 0;
  for (const std::string archive : {"late", "late", "early"}) {
    write(archive + "/f.cpp", "int f() { return " + std::to_string(++value) + "; }");
    ASSERT_TRUE(
        run_process({{"sh", "-c", "c++ -c f.cpp && ar rcs libf.a f.o"}, path(archive), request.environment}).ok());
    EXPECT_EQ(answer(), value);
    EXPECT_EQ(mode(), value == 1 ? "sliced" : "cached");
  }
}

TEST_F(Build, DamageToAnyOneStoredFileIsAMiss) {
  add_source("a.cpp", "int main() { return 5; }\n");
  EXPECT_EQ(answer(), 5);
  const std::vector<fs::path> files(fs::recursive_directory_iterator(options.store), {});
  for (const fs::path& file : files) {
    if (!fs::is_regular_file(file)) continue;
    std::string bytes = read_file(file);
    bytes[bytes.size() / 2] ^= 1;
    write_file(file, bytes);
    EXPECT_EQ(answer(), 5) << file;
  }
}

TEST_F(Build, ThreadsThatWantTheSameThingCompileItOnce) {
  add_source("a.cpp", "int main() {}\n");
  write("hook", "echo >> compiles");
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] { EXPECT_TRUE(can_execute(build(request, options).artifact)); });
    }
  }
  EXPECT_EQ(read_file(path("compiles")), "\n");
}

TEST_F(Build, AnInterruptEndsACompileThatWouldNeverEnd) {
  add_source("a.cpp", "int main() {}\n");
  write("hook", "touch started; sleep 600");
  options.interrupted = [&] { return fs::exists(path("started")); };
  EXPECT_TRUE(throws(ErrorKind::interrupted, "", [&] { return answer(); }));
}

TEST_F(Build, AStoreThatCannotBeMadeIsReplacedByOneInTheBuildDirectory) {
  add_source("a.cpp", "int main() { return 6; }\n");
  options.store = path("a.cpp") / "store";
  EXPECT_EQ(answer(), 6);
  EXPECT_EQ(result.store, path("fatwood-store"));
  EXPECT_TRUE(find_fresh(request, options));
}

TEST_F(Build, PlacingLeavesAnEqualFileAloneAndReplacesAnother) {
  add_source("a.cpp", "int main() {}\n");
  EXPECT_EQ(answer(), 0);
  write("out", "something else");
  EXPECT_TRUE(place(result, path("out")));
  EXPECT_EQ(try_digest_file(path("out")), result.digest);
  const auto identity = identify(path("out"));
  EXPECT_TRUE(place(result, path("out")));
  EXPECT_EQ(identify(path("out")), identity);
}

TEST_F(Build, WhatIsMissingIsNamed) {
  request.sources = {{path("absent.cpp")}};
  EXPECT_TRUE(throws(ErrorKind::missing_file, "absent.cpp", [&] { return answer(); }));
  write("absent.cpp", "");
  request.cxx = {"no-such-compiler"};
  EXPECT_TRUE(throws(ErrorKind::missing_tool, "CXX", [&] { return answer(); }));
  EXPECT_TRUE(throws(ErrorKind::bad_value, "no build of 'other'", [&] { return explain_build("other", options); }));
  EXPECT_TRUE(throws(ErrorKind::bad_value, "FATWOOD_SLICE", [] {
    return BuildOptions::from_environment({{"FATWOOD_SLICE", "maybe"}});
  }));
}

TEST_F(Build, TheHistoryKeepsNoSecretsOfTheEnvironment) {
  add_source("a.cpp", "int main() {}\n");
  request.environment["TOKEN"] = "not-for-the-disk";
  EXPECT_EQ(answer(), 0);
  EXPECT_EQ(run_process({{"grep", "-r", "not-for-the-disk", options.store}, {}, current_environment()}).status, 1);
}

TEST_F(Build, WhatAnAssemblySourceIncludesIsNeverStale) {
  add_source("a.cpp", "extern \"C\" const char letter;\nint main() { return letter; }\n");
  add_source("blob.S", ".section .rodata\n.globl letter\nletter: .incbin \"letter.bin\"\n");
  for (const char* letter : {"A", "B"}) {
    write("letter.bin", letter);
    EXPECT_EQ(answer(), letter[0]);
  }
}

}  // namespace
}  // namespace fatwood
