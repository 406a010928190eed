#include <gmock/gmock.h>

#include <random>

#include "engine/steps/diagnostics.h"
#include "engine/steps/text_keys.h"
#include "engine/unit/indentation.h"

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

TEST(Diagnostics, AnErrorIsTheUsersOnlyIfNoCutCanExplainIt) {
  const auto is_users = [](std::string_view output) {
    return is_users_error(output, in_library, [](std::string_view name) { return name == "cut"; });
  };
  EXPECT_TRUE(is_users("/src/k.cu(3): error: identifier \"typo\" is undefined\n  typo;\n\n1 error detected\n"));
  EXPECT_TRUE(is_users("/src/k.cu(3): error: class \"at::Tensor\" has no member \"typo\"\n"));
  EXPECT_TRUE(is_users("/src/k.cu(3): error: expected a \";\"\n"));
  EXPECT_FALSE(is_users("/src/k.cu(3): error: identifier \"cut\" is undefined\n"));
  EXPECT_FALSE(is_users("/src/k.cu(3): error: no operator \"+\" matches these operands\n"));
  EXPECT_FALSE(is_users("/src/k.cu(3): error: expected a \";\"\n/lib/x.h(1): error: expected a \";\"\n"));
  EXPECT_FALSE(is_users("Segmentation fault\n"));
}

}  // namespace
}  // namespace fatwood
