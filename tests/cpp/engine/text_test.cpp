#include <gmock/gmock.h>

#include <random>

#include "engine/steps/diagnostics.h"
#include "engine/steps/text_keys.h"
#include "engine/unit/indentation.h"
#include "engine/unit/mistakes.h"

namespace fatwood {
namespace {

Digest loose(std::string_view text) { return digest_of_code(text, Positions::dropped); }
Digest strict(std::string_view text) { return digest_of_code(text, Positions::kept); }

TEST(TextKeys, MarkersAndEmptyLinesCountOnlyWithPositions) {
  EXPECT_EQ(loose("# 1 \"a\"\nint x;\n"), loose("# 7 \"b\"\n\n\nint x;\n"));
  EXPECT_NE(loose("# 1 \"a\" 1\nint x;\n"), loose("# 1 \"a\" 1 3\nint x;\n"));
  EXPECT_NE(loose("# 1 \"a\" 1\nint x;\n"), loose("# 1 \"a\"\nint x;\n"));
  EXPECT_NE(strict("# 1 \"a\"\nint x;\n"), strict("# 7 \"a\"\nint x;\n"));
  EXPECT_NE(loose("#pragma pack(1)\nint x;\n"), loose("#pragma pack(2)\nint x;\n"));
}

TEST(TextKeys, AnAssertHasOnlyItsOwnPlace) {
  const std::string call =
      "(x ? void(0) : __assert_fail(\"x\", __builtin_FILE(), __builtin_LINE(), __PRETTY_FUNCTION__))";
  const std::string statement = call + "\n# 9 \"a\"\n;\n";
  EXPECT_FALSE(observes_positions(statement, false));
  EXPECT_TRUE(observes_positions("int n = (" + call + ", 1);", false));
  EXPECT_TRUE(observes_positions(statement + "int f(int n = __builtin_LINE());", false));
  EXPECT_EQ(loose("# 7 \"a\"\n\n" + statement + "y;\n"), loose("# 8 \"a\"\n" + statement + "\ny;\n"));
  EXPECT_NE(loose("# 7 \"a\"\n\n" + statement), loose("# 7 \"a\"\n" + statement));
  EXPECT_NE(loose("# 7 \"a\"\n" + statement), loose("# 7 \"b\"\n" + statement));
}

TEST(TextKeys, SkippedBlocksDoNotCount) {
  EXPECT_EQ(strict("#if 0\na\n#endif\nx\n"), strict("#if 0\nb\n#endif\nx\n"));
  EXPECT_NE(loose("#if 0\n#if 1\n#endif\n#endif\nx\n"), loose("#if 0\n#if 1\n#endif\n#endif\ny\n"));
  EXPECT_NE(loose("#if 0\n#else\nx\n#endif\n"), loose("#if 0\n#else\ny\n#endif\n"));
}

TEST(TextKeys, NothingInARawStringIsLeftOut) {
  const std::vector<std::string> pieces = {"\n", "# 1 \"a\"\n", "#if 0\n", "#endif\n", ")\"\n", "R\"(", "x\n"};
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  const auto contents = [&] {
    std::string text;
    for (auto left = random() % 5; left > 0; --left) text += pieces[random() % pieces.size()];
    return text;
  };
  for (int round = 0; round < 2000; ++round) {
    // The first literal only looks like the start of a raw string.
    const std::string before = round % 2 == 0 ? "f(\"ERROR\"(\nauto s = R\"z(\n" : "auto s = R\"z(\n";
    const std::string one = before + contents() + ")z\";\n";
    const std::string other = before + contents() + ")z\";\n";
    EXPECT_EQ(loose(one) == loose(other), one == other) << one << other;
  }
}

TEST(TextKeys, OnlyOrdinaryKernelBodiesAreBlanked) {
  const std::string kernel = "__attribute__((global)) void k(int a = f({1}))";
  EXPECT_EQ(without_kernel_bodies(kernel + " { g('}', \"}\", 1'0);\n#pragma unroll\n# 9 \"a\"\n{} } int after;"),
            kernel + " {\n\n# 9 \"a\"\n} int after;");
  for (const std::string& text : {kernel + "; void host() { a; }", kernel + " { R\"(})\"; }", kernel + " { open",
                                  kernel + " requires requires (int a) { a; } {}", kernel + " {\n#pragma pack(1)\n}",
                                  "s = \"" + kernel + " { a; }\";", "s = R\"(\n" + kernel + " { a; })\";"}) {
    EXPECT_EQ(without_kernel_bodies(text), text);
  }
}

TEST(TextKeys, CommentsAndWhiteSpaceAreNoTokens) {
  EXPECT_EQ(digest_of_tokens("a /* \" */ + 1'0 // c\n"), digest_of_tokens("a+\\\n1'0"));
  EXPECT_NE(digest_of_tokens("\"/* a */\""), digest_of_tokens("\"/* b */\""));
  EXPECT_NE(digest_of_tokens("R\"(\" // a\n)\""), digest_of_tokens("R\"(\" // b\n)\""));
}

TEST(Indentation, OnlyAStatementThatLooksGuardedMayMislead) {
  for (const char* text : {"if (a)\n  b;\n  c;", "if (a) b; c;", "for (;;)\n\tb;\n        c;", "if (a);\n{ b; }",
                           "if (a) {}\nelse\n  b;\n  c;", "while (a)\n  if (b) { c; }\n  d;"}) {
    EXPECT_TRUE(may_be_misleadingly_indented(text)) << text;
  }
  for (const char* text : {"if (a)\n  b;\nc;", "if (a) { b; } c;", "if (a)\n  b;\nelse if (c)\n  d;\ne;",
                           "do {\n} while (a);\nb;", "#define A if (a) b; \\\n c;\nd;", "{ if (a) b; }"}) {
    EXPECT_FALSE(may_be_misleadingly_indented(text)) << text;
  }
}

TEST(Indentation, AnyTextIsRead) {
  const std::vector<std::string> pieces = {"if", "else", " ", "(",  ")",  "{",    "}",
                                           ";",  "\n",   "#", "\"", "/*", "R\"(", "\\"};
  std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (auto left = random() % 20; left > 0; --left) text += pieces[random() % pieces.size()];
    EXPECT_TRUE(!may_be_misleadingly_indented(text) || text.find("if") != std::string::npos ||
                text.find("else") != std::string::npos)
        << text;
  }
}

bool in_library(std::string_view file) { return file.starts_with("/lib/"); }

TEST(Diagnostics, WarningsCausedBySlicingGoWithTheirContext) {
  const std::string ours =
      "In file included from /src/a.cpp:1:\n/lib/x.h:3:12: warning: inline function 'f' used but "
      "never defined\n    3 | inline int f();\n      |            ^\n";
  const std::string users =
      "/src/a.cpp: In function 'int g()':\n/src/a.cpp:4:7: warning: unused variable 'v' "
      "[-Wunused-variable]\n    4 |   int v;\n";
  const std::string nvccs = "/lib/x.h(9): warning #177-D: function \"h\" was declared but never referenced\n  h();\n\n";
  EXPECT_EQ(without_slicing_warnings(ours + users + nvccs, in_library), users);
}

TEST(Mistakes, OnlyWhatStandsInTheUsersTextOrItsInstantiationsCounts) {
  const auto counts = [](const std::string& output) { return read_complaint(output, in_library).has_value(); };
  const std::string in_template = "/lib/x.h:3:5: error: static assertion failed\n";
  EXPECT_TRUE(counts("/src/k.cu(3): error: expected a \";\"\n"));
  EXPECT_TRUE(counts("/src/a.cpp:9:2:   required from here\n" + in_template));
  EXPECT_TRUE(counts("/lib/x.h(3): error: no\n    detected during instantiation of \"f\" at line 9 of /src/k.cu\n"));
  EXPECT_FALSE(counts("/lib/y.h:9:2:   required from here\n" + in_template));
  EXPECT_FALSE(counts("/src/a.cpp:9:2:   required from here\n/lib/x.h:3:5: error: 'g' was not declared\n"));
  EXPECT_FALSE(counts("/src/a.cpp:1:1: error: 'f' defined but not used [-Werror=unused-function]\n"));
  EXPECT_FALSE(counts("/src/a.cpp:1:1: error: 'f' is used but never defined\n"));
  EXPECT_FALSE(counts("cc1plus: error: out of memory\n"));
  EXPECT_FALSE(counts("Segmentation fault\n"));
}

TEST(Mistakes, NameWhatTheyTurnOn) {
  using Names = std::set<std::string>;
  const auto read = [](std::string_view output) { return read_complaint(output, in_library).value(); };
  EXPECT_EQ(read("/src/k.cu(3): error: identifier \"j\" is undefined\n  x[j];\n").unknown, Names{"j"});
  EXPECT_EQ(read("/src/k.cu(3): error: class \"at::Tensor\" has no member \"sise\"\n").unknown, Names{"sise"});
  EXPECT_EQ(
      read("/src/a.cpp:3:1: error: \u2018T\u2019 has no member named \u2018a\u2019; did you mean \u2018b\u2019?\n")
          .unknown,
      Names{"a"});
  EXPECT_EQ(read("/src/a.cpp:3:1: error: no member named 'a' in 'n::T'\n").unknown, Names{"a"});
  EXPECT_TRUE(read("/src/k.cu(3): error: no operator \"<<\" matches\n").unmatched.contains("operator<<"));
  EXPECT_TRUE(read("/src/a.cpp:3:1: error: no match for 'operator+' (of 'A')\n").unmatched.contains("operator+"));
  EXPECT_TRUE(read("/src/a.cpp:3:1: error: invalid use of incomplete type 'A'\n").incomplete.contains("A"));
}

}  // namespace
}  // namespace fatwood
