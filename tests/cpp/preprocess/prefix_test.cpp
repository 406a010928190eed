#include <future>

#include "preprocess/tree.h"

namespace fatwood {
namespace {

using testing::HasSubstr;

class Prefix : public Tree {};
INSTANTIATE_TEST_SUITE_P(, Prefix, compilers(), compiler_name);

TEST_P(Prefix, GivesTheBytesOfAWholePreprocess) {
  write("lib/a.h", "#pragma once\n#include <b.h>\n#define TWICE(x) ((x) + (x))\nint a = B;\n");
  write("lib/b.h", "#ifndef B\n#define B 2\nint b;\n#endif\n");
  job.flags.push_back("-g");
  const Preprocessed first = run_and_compare("#include <a.h>\nint c = TWICE(B);\n#include <a.h>\n#include <b.h>\n");
  const Preprocessed second = run();
  ASSERT_THAT(second, used_prefix());
  EXPECT_EQ(first.reused_pieces, 0);
  EXPECT_EQ(second.reused_pieces, 1);
  EXPECT_THAT(second.text().substr(second.prefix[0].offset, second.prefix[0].size), testing::EndsWith("int a = 2;\n"));
  job.use_prefix = false;
  EXPECT_EQ(run().text(), second.text());
  EXPECT_EQ(first.text(), second.text());
}

TEST_P(Prefix, FlagsASystemMacroThatComesFirstAsAWholePreprocessDoes) {
  write("lib/macro.h", "#define MARK marked\n");
  write("lib/tokens.h", "int in_system;\n");
  write("src/own.h", "int own;\n#pragma pack(1)\n");
  for (const std::string before : {"", "#include <tokens.h>\n", "#include <tokens.h>\n#include \"own.h\"\n"}) {
    EXPECT_THAT(run_and_compare(before + "#include <macro.h>\nMARK int first;\nMARK int second;\n"), used_prefix());
  }
}

TEST_P(Prefix, LargeHeadersAreNotCopied) {
  constexpr std::size_t size = 300'000;
  for (const std::string name : {"a", "b"})
    write("lib/" + name, "auto " + name + " = \"" + std::string(size, 'x') + "\";\nint " + name + "_end;\n");
  const Preprocessed result = run_and_compare("#include <a>\n\n#include <b>\nint line = __LINE__;\n");
  ASSERT_THAT(result, used_prefix());
  EXPECT_GT(result.spliced.shared_bytes(), 3 * size / 2);
  EXPECT_THAT(result.text().substr(0, result.end_of_prefix()), testing::EndsWith("int b_end;\n"));
}

TEST_P(Prefix, ReusesTheLongestSavedOpening) {
  for (const std::string name : {"a", "b", "c", "d"})
    write("lib/" + name, "#ifndef " + name + "\n#define " + name + "\nint x;\n#endif\n");
  const Preprocessed first = run("#include <a>\n#include <b>\n#include <c>\n");
  const Preprocessed other_end = run_and_compare("// other lines\n#include <a>\n\n#include <b>\n#include <d>\n");
  EXPECT_EQ(other_end.reused_pieces, 2);
  EXPECT_EQ(other_end.prefix.at(1).digest, first.prefix.at(1).digest);
  EXPECT_EQ(run_and_compare("#include <a>\n#include <b>\n#include <a>\n#include <c>\n").reused_pieces, 3);
}

TEST_P(Prefix, IsSharedByBuildsWithOtherNamesAndFolders) {
  write("lib/a.h", "int a;\n");
  const Arguments flags = job.flags;
  for (const std::string name : {"one", "two"}) {
    write(name + "/include/own.h", "int TORCH_EXTENSION_NAME;\n");
    job.source = path(name + "/main.cpp");
    job.working_directory = path(name);
    job.flags = flags;
    job.flags.insert(job.flags.end(), {"-D", "TORCH_EXTENSION_NAME=" + name, "-Iinclude"});
    const Preprocessed result = run_and_compare("#include <a.h>\n#include <own.h>\n");
    EXPECT_THAT(result, used_prefix());
    EXPECT_EQ(result.reused_pieces, name == "one" ? 0 : 1);
  }
}

TEST_P(Prefix, IsSharedByValuesOfAMacroThatOnlyTheSourceUses) {
  write("lib/a.h", "int a;\n");
  write("lib/b.h", "#ifndef TILE\n#define TILE 1\n#endif\nint b = TILE;\n");
  job.flags.emplace_back();
  for (const std::string value : {"16", "32"}) {
    job.flags.back() = "-DTILE=" + value;
    EXPECT_EQ(run_and_compare("#include <a.h>\nint c = TILE;\n").reused_pieces, value == "16" ? 0 : 1);
    const Preprocessed shared = run_and_compare("#include <b.h>\nint c = TILE;\n");
    EXPECT_THAT(shared, used_prefix());
    EXPECT_EQ(shared.reused_pieces, 0);
  }
}

TEST_P(Prefix, SeesAHeaderAppearWhereASavedOneLookedInVain) {
  write("lib/a.h", "#include <b.h>\n");
  write("lib/b.h", "int library;\n");
  write("own/other.h", "");
  job.flags.push_back("-I" + path("own"));
  for (const int reused : {0, 1, 1}) EXPECT_EQ(run_and_compare("#include <a.h>\n").reused_pieces, reused);
  write("own/b.h", "int own;\n");
  EXPECT_THAT(run().text(), HasSubstr("int own;"));
}

TEST_P(Prefix, EndsBeforeAHeaderThatPastesAPerBuildMacro) {
  write("lib/a.h", "#define JOIN(a, b) a##b\nint JOIN(TORCH_EXTENSION, _NAME);\n");
  job.flags.push_back("-DTORCH_EXTENSION_NAME=mine");
  EXPECT_THAT(run_and_compare("#include <a.h>\n"), was_whole_because("not saved"));
}

TEST_P(Prefix, IsNotSharedWithAFolderThatShadowsItsHeaders) {
  write("lib/a.h", "#include <b.h>\n#if __has_include(<c.h>)\nint has_c;\n#endif\n");
  write("lib/b.h", "int library;\n");
  write("shadow/b.h", "int shadow;\n");
  write("extra/c.h", "");
  EXPECT_THAT(run_and_compare("#include <a.h>\n"), used_prefix());
  for (const char* folder : {"shadow", "extra"}) {
    job.flags.push_back("-I" + path(folder));
    EXPECT_EQ(run_and_compare("#include <a.h>\n").reused_pieces, 0);
  }
}

TEST_P(Prefix, FollowsMacrosBeforeTheIncludes) {
  write("lib/a.h", "int a = N;\n");
  for (const std::string value : {"1", "2"}) {
    EXPECT_THAT(run_and_compare("#define N \\\n" + value + "\n#include <a.h>\n#undef N\n#include <a.h>\nN\n"),
                used_prefix());
  }
}

TEST_P(Prefix, FollowsEditsToItsHeaders) {
  write("lib/a.h", "#include <b.h>\n");
  write("lib/c.h", "int c = B;\n");
  for (const std::string value : {"1", "2"}) {
    write("lib/b.h", "#define B " + value + '\n');
    EXPECT_THAT(run_and_compare("#include <a.h>\n#include <c.h>\n"), used_prefix());
  }
}

TEST_P(Prefix, TakesFilesAsPeopleSaveThem) {
  write("lib/a b.h", "\xEF\xBB\xBF#pragma once\r\n// caf\xE9\r\nint a;\r\n");
  write("odd \\dir/beside.h", "int beside;");
  job.source = path("odd \\dir/main.cpp");
  EXPECT_THAT(run_and_compare("\xEF\xBB\xBF/* #include <no>\r\n*/ # include <a b.h> // x\r\n#include \"beside.h\"\r\n"
                              "#include <a b.h>\r\nint line = __LINE__; auto file = __FILE__;"),
              used_prefix());
}

TEST_P(Prefix, LeavesDirectivesInRawStringsAlone) {
  write("lib/a.h", "auto a = R\"(\n#define X 1\n#pragma once\n# 5 \"x\" 1\n\n#include <no>\n)\"; int n = 1'000;\n");
  EXPECT_THAT(run_and_compare("#include <a.h>\nX\n#include <a.h>\n"), used_prefix());
}

TEST_P(Prefix, CarriesTheCounter) {
  write("lib/a.h", "#define NEXT __COUNTER__\nint a = NEXT + NEXT;\n");
  EXPECT_THAT(run_and_compare("#include <a.h>\n#include <a.h>\nint b = NEXT;\n"), used_prefix());
}

TEST_P(Prefix, IncludesForcedHeadersFirst) {
  write("lib/a.h", "#pragma once\n#define A 1\nint a;\n");
  write("build/here.h", "#include <a.h>\nint here = A;\n");
  job.flags.insert(job.flags.end(), {"-include", "a.h", "-include", "here.h"});
  const Preprocessed result = run_and_compare("int b = A;\n#include <a.h>\n");
  EXPECT_THAT(result, used_prefix());
  job.use_prefix = false;
  EXPECT_EQ(run().text(), result.text());
}

TEST_P(Prefix, FollowsIncludeNext) {
  write("wrap/a.h", "int wrapper;\n#include_next <a.h>\n");
  write("lib/a.h", "#pragma once\nint real;\n");
  job.flags.push_back("-I" + path("wrap"));
  EXPECT_THAT(run_and_compare("#include <a.h>\nint x;\n#include <a.h>\n"), used_prefix());
}

TEST_P(Prefix, CutsAFinishedHeaderThatIsEnteredFromItsOwnFolder) {
  write("src/common.h", "#pragma once\n#include <a.h>\n#define COMMON 1\nint common;\n");
  write("src/other.h", "#include \"common.h\"\nint other = COMMON;\n");
  write("lib/a.h", "#if !defined(OFF)\n#pragma once\nint a;\n#endif\n");
  EXPECT_THAT(run_and_compare("#include \"common.h\"\n#include \"other.h\"\nint x;\n#include \"other.h\"\n"),
              used_prefix());
}

TEST_P(Prefix, TakesACopyOfAFinishedHeaderAsTheCompilerDoes) {
  for (const int seconds_apart : {0, 5}) {
    const std::string name = "copy" + std::to_string(seconds_apart);
    for (const char* folder : {"lib/one/", "lib/two/"}) write(folder + name, "#pragma once\nint " + name + ";\n");
    fs::last_write_time(path("lib/two/" + name),
                        fs::last_write_time(path("lib/one/" + name)) - std::chrono::seconds(seconds_apart));
    write("lib/outer_" + name, "#include <two/" + name + ">\n");
    const std::string first = "#include <one/" + name + ">\n";
    EXPECT_THAT(run_and_compare(first + "#include <outer_" + name + ">\n"), used_prefix());
    EXPECT_THAT(run_and_compare(first + "int x;\n#include <two/" + name + ">\n"), used_prefix());
  }
}

TEST_P(Prefix, IsGivenUpIfAFinishedHeaderWouldActAgain) {
  write("src/once.h", "#pragma once\n#define A 1\n");
  EXPECT_THAT(run_and_compare("#include \"once.h\"\n#undef A\nint x;\n#include \"once.h\"\nA\n"),
              was_whole_because("once.h"));
}

TEST_P(Prefix, DoesNotTrustAPragmaOnceThatIsSkippedOrHidden) {
  write("lib/skipped.h", "#ifdef _MSC_VER\n#pragma once\n#endif\nint again;\n");
  write("lib/hidden.h", "_Pragma(\"once\")\nint once;\n");
  for (const std::string name : {"skipped.h", "hidden.h"}) {
    EXPECT_THAT(run_and_compare("#include <" + name + ">\nint x;\n#include <" + name + ">\n"), was_whole_because(name));
  }
}

TEST_P(Prefix, IsUsedOnlyWhilePushedMacrosAreLeftAlone) {
  write("lib/a.h",
        "#define A 1\n#pragma push_macro(\"A\")\n#undef A\n#define A 2\n#pragma pop_macro(\"A\")\n"
        "#pragma push_macro(\"B\")\n");
  job.flags.push_back("-w");
  EXPECT_THAT(run_and_compare("#include <a.h>\nint B;\n"), used_prefix());
  // GCC shows a pop as an #undef that the file does not have.
  const Preprocessed using_a = run_and_compare("#include <a.h>\nint a = A;\n");
  EXPECT_EQ(using_a.prefix.empty(), GetParam() == "g++") << using_a.why_whole;
  EXPECT_THAT(run_and_compare("#include <a.h>\n#define B 1\n#pragma pop_macro(\"B\")\nB\n"),
              was_whole_because("push_macro"));
}

TEST_P(Prefix, FollowsAPushOnlyIfItIsCertainWhetherItRan) {
  write("lib/skipped.h",
        "#define A 1\n#ifdef NO\n#pragma push_macro(\"A\")\n#define A 2\n#endif\n"
        "#ifdef NO\n#pragma pop_macro(\"A\")\n#endif\n");
  EXPECT_THAT(run_and_compare("#include <skipped.h>\nint a = A;\n"), used_prefix());
  write(
      "lib/unsure.h",
      "#define A 1\n#pragma push_macro(\"A\")\n#undef A\n#define A 2\n#ifndef NO\n#pragma pop_macro(\"A\")\n#endif\n");
  EXPECT_THAT(run_and_compare("#include <unsure.h>\nint a = A;\n"), was_whole_because("not saved"));
}

TEST_P(Prefix, KeepsPoison) {
  write("lib/a.h", "#pragma GCC poison bad\n");
  EXPECT_THAT(run_and_compare("#include <a.h>\nint good;\n"), used_prefix());
  EXPECT_THAT(run_and_compare("#include <a.h>\nint bad;\n").diagnostics, HasSubstr("poisoned"));
}

TEST_P(Prefix, NeverSavesTheTimeOrTheSourcesName) {
  write("lib/date.h", "auto date = __DATE__;\n");
  write("lib/base.h", "auto base = __BASE_FILE__;\n");
  job.environment["SOURCE_DATE_EPOCH"] = "0";
  EXPECT_THAT(run_and_compare("#include <date.h>\n"), was_whole_because("__DATE__"));
  EXPECT_THAT(run_and_compare("#include <base.h>\n"), was_whole_because("__BASE_FILE__"));
}

TEST_P(Prefix, ShowsTheDiagnosticsOfAWholePreprocess) {
  write("lib/a.h", "int a;\n");
  write("src/warns.h", "#warning careful\n");
  EXPECT_THAT(run_and_compare("#include <a.h>\n#include \"warns.h\"\n").diagnostics, HasSubstr("careful"));
  EXPECT_THAT(run_and_compare("#include <a.h>\nint x;\n#include <missing.h>\n").diagnostics, HasSubstr("missing.h"));
}

TEST_P(Prefix, IsNotUsedWithAnUnknownFlagOrForLittle) {
  write("lib/a.h", "int a = A;\n");
  job.smallest_saved_bytes = 100;
  EXPECT_THAT(run_and_compare("#include <a.h>\n"), was_whole_because("little"));
  job.flags.push_back("-Wp,-undef");
  EXPECT_THAT(run_and_compare("#include <a.h>\n"), was_whole_because("-Wp,-undef"));
}

TEST_P(Prefix, GeneratedTextActsAsIfItStoodAtItsPath) {
  write("lib/a.h", "int a;\n");
  write("src/beside.h", "auto beside = __FILE__;\n");
  for (const char* rest : {"#include \"beside.h\"\n__FILE__", "__BASE_FILE__", "#define H \"beside.h\"\n#include H\n",
                           "#if __has_include(\"beside.h\")\nfound\n#endif\n"}) {
    const std::string source = std::string("#include <a.h>\nint x;\n") + rest;
    job.text = source;
    const Preprocessed result = run_and_compare(source);
    EXPECT_EQ(run("#error another build's text\n").text(), result.text());
    EXPECT_EQ(change_since(result), "");
  }
  job.text = "\n#error mine\n";
  EXPECT_THAT(run().diagnostics, HasSubstr(path("src/main.cpp:2:")));
}

TEST_P(Prefix, IsMadeOnceForUnitsThatRunTogether) {
  write("lib/a.h", "int a;\n");
  write("src/main.cpp", "#include <a.h>\n");
  std::vector<std::future<Preprocessed>> units;
  units.reserve(4);
  for (int context = 0; context < 4; ++context) units.push_back(std::async(std::launch::async, [&] { return run(); }));
  std::size_t reused = 0;
  for (auto& context : units) reused += context.get().reused_pieces;
  EXPECT_EQ(reused, 3);
}

TEST_P(Prefix, IsMadeAgainIfTheStoreIsDamaged) {
  write("lib/a.h", "#define A 1\nint a;\n");
  const Preprocessed first = run("#include <a.h>\nA\n");
  for (const char* part : {"blobs", "records/prefix", "records/inputs"}) {
    for (const auto& file : fs::directory_iterator(store.folder() / part)) fs::resize_file(file, file.file_size() / 2);
    const Preprocessed again = run();
    EXPECT_EQ(again.reused_pieces, 0);
    EXPECT_EQ(again.text(), first.text());
  }
}

}  // namespace
}  // namespace fatwood
