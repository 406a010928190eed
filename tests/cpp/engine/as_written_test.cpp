// What depends on how a source is written, and not only on its tokens: warnings, pragmas, columns and spellings.
#include <array>

#include "base/text.h"
#include "engine/each_compiler.h"

namespace fatwood {
namespace {

using testing::HasSubstr;

class AsWritten : public EachCompiler {
 protected:
  ProcessResult plainly() {
    Arguments command = request.cxx;
    append(command, request.sources[0].flags);
    append(command, {request.sources[0].path, "-o", path("plain")});
    return run_process({command, folder.path(), request.environment});
  }

  // Returns what both print.
  std::string expect_the_plain_program() {
    const ProcessResult compile = plainly();
    EXPECT_TRUE(compile.ok()) << compile.standard_error;
    std::string output = printed();
    EXPECT_EQ(output, run_process({{path("plain")}, {}, request.environment}).standard_output);
    EXPECT_EQ(result.warnings, compile.standard_error);
    return output;
  }

  static std::string printing(std::string_view arguments) {
    return "extern \"C\" int printf(const char*, ...);\nint main() { printf(" + std::string(arguments) + "); }\n";
  }
};

TEST_P(AsWritten, WarningsAreThePlainCompilers) {
  struct Case {
    std::string_view source;
    Arguments flags;
  };
  const std::vector<Case> cases = {
      {"int f(int n) { switch (n) { case 1: ++n;\n // fall through\n case 2: ++n; case 3: ++n; } return n; }",
       {"-Wextra"}},
      {"#define SAME(a, b) ((a) == (b))\nint f(int n) { if (SAME(n, 1)) return 1; return 0; }", {}},
      {"void* f() { return NOWHERE; }\nlong g(int n) { return   (long)n; }", {"-Wold-style-cast"}},
      {"#define TWICE(n) ++n; ++n\nint f(int n) { if (n) TWICE(n);\n return n; }", {"-Wall"}},
      {"#if UNKNOWN\n#endif\n/* /* */", {"-Wundef", "-Wcomment"}},
      {"int f() { int shared = 1; return shared; }", {"-Wshadow"}},
      {"#include \"own.h\"\n#include \"own.h\"\nint f() { int unused; return own(); }", {"-Wall", "-pedantic"}},
  };
  write("own.h", "\xef\xbb\xbf#pragma once\r\n// caf\xe9\r\ninline int own() { int idle; return 0; }");
  for (const Case& one : cases) {
    SCOPED_TRACE(one.source);
    use("#define NOWHERE ((void*)-1)\nextern int shared;\n", std::string(one.source) + "\nint main() {}\n", one.flags);
    expect_the_plain_program();
    EXPECT_TRUE(was_sliced());
  }
}

TEST_P(AsWritten, MisleadingIndentationIsWarnedOf) {
  use("", "int main(int n, char**) {\n  if (n)\n    n = 0;\n    return n;\n}\n", {"-Wall"});
  expect_the_plain_program();
  EXPECT_THAT(result.warnings, HasSubstr("misleading-indentation"));
  use("", "int main(int n, char**) {\n  if (n)\n    n = 0;\n  return n;\n}\n", {"-Wall", "-Werror"});
  expect_the_plain_program();
  EXPECT_TRUE(was_sliced());
}

TEST_P(AsWritten, AWarmStoreGivesTheVerdictOfAnEmptyOne) {
  use("inline int f() { int unused; return 1; }", "int main() { return f(); }", {"-Wall", "-Werror"});
  EXPECT_EQ(answer(), 1);
  request.sources[0].flags = {"-Wall", "-Werror", "-I" + path("lib").native()};
  EXPECT_TRUE(fails_with("unused"));
  if (!is_gcc()) return;
  const std::string source =
      "int main(int n, char**) { switch (n) { case 1: ++n; /* fall through */ case 2: ++n; } return n; }";
  use("", source, {"-Wextra", "-Werror"});
  EXPECT_EQ(answer(), 3);
  use("", replace_all(source, "fall", "go"), {"-Wextra", "-Werror"});
  EXPECT_TRUE(fails_with("fall through"));
}

TEST_P(AsWritten, AMacroInAPragmaCounts) {
  const std::string packed = "#pragma pack(push, ONE)\nstruct S { char c; int i; };\n#pragma pack(pop)\n";
  use("#define ONE 1\n", packed + printing(R"("%zu", sizeof(S))"));
  EXPECT_EQ(expect_the_plain_program(), is_gcc() ? "8" : "5");
  EXPECT_TRUE(was_sliced());
  use("#define ONE 1\n" + packed, printing(R"("%zu", sizeof(S))"));
  EXPECT_EQ(expect_the_plain_program(), is_gcc() ? "8" : "5");
}

TEST_P(AsWritten, MacrosAreAsTheLibrariesLeftThem) {
  write("lib/late.h", "#undef GONE\ninline int late() { return grown + __COUNTER__; }\n");
  use("#define GONE\ninline int grown = 1;\n#define grown (grown + 10)\nenum { first = __COUNTER__ };\n",
      "int early = __COUNTER__;\n#if 0\n#include <absent.h>\n#endif\nint line = __builtin_LINE();\n#include <late.h>\n"
      "#ifdef GONE\n#error\n#endif\n" +
          printing(R"("%d %d %d %d %d", early, line, late(), __COUNTER__, grown)"));
  EXPECT_EQ(expect_the_plain_program(), "1 6 13 3 11");
  EXPECT_TRUE(was_sliced());
}

TEST_P(AsWritten, AMacroThatCannotBeRestoredMakesTheFileCompileWhole) {
  use("#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#define N 2\n#pragma pop_macro(\"N\")\n",
      printing(R"("%d", N)"));
  EXPECT_EQ(expect_the_plain_program(), "1");
}

TEST_P(AsWritten, TheCodeKnowsItsFileAndLine) {
  use("#define SAME(x) x\ninline const char* file(const char* name = __builtin_FILE()) { return name; }\n",
      printing("\"%s %s %d\", file(), __BASE_FILE__, SAME(\n__builtin_LINE()\n)"),
      {"-fmacro-prefix-map=" + folder.path().native() + "=top"});
  EXPECT_THAT(expect_the_plain_program(), testing::StartsWith("top/use.cpp top/use.cpp "));
  EXPECT_TRUE(was_sliced());
}

TEST_P(AsWritten, AFileMayNumberItsOwnLines) {
  write("lib/late.h", "inline int late() { return 1; }\n");
  use("",
      "#line 70 \"made.y\"\n#include <late.h>\n" + printing(R"("%s %d", __builtin_FILE(), late() + __builtin_LINE())"));
  EXPECT_EQ(expect_the_plain_program(), "made.y 73");
  EXPECT_TRUE(was_sliced());
}

TEST_P(AsWritten, TheCodeKnowsItsColumn) {
  if (is_gcc()) {
    use("#include <source_location>\ninline int f() { return    std::source_location::current().column(); }",
        printing(R"("%d", f())"));
  } else {
    use("inline int f() { return    __builtin_COLUMN(); }", printing(R"("%d", f())"));
  }
  expect_the_plain_program();
  use("template <class T> const char* name(T) { return __PRETTY_FUNCTION__; }\n"
      "inline const char* f() { return    name([] {}); }",
      printing(R"("%s %s", f(),    name([] {}))"));
  expect_the_plain_program();
}

TEST_P(AsWritten, ATypeIsSpelledAsByTheWholeSource) {
  const std::string box = "template <class T, class U = int> struct Box {}; extern \"C\" int puts(const char*);\n";
  const std::string unused = "inline void idle(Box<char, int>*) {}\n";
  const auto cases = std::to_array<std::pair<std::string, std::string>>({
      {unused,
       "template <class T> const char* f() { return __PRETTY_FUNCTION__; } int main() { puts(f<Box<char>>()); }"},
      {unused, "void f(Box<char>) { puts(__PRETTY_FUNCTION__); } int main() { f({}); }"},
      {unused + "template <class T> constexpr int size() { return sizeof __PRETTY_FUNCTION__; }",
       printing(R"("%d", size<Box<char>>())")},
      {"template <class Other> void idle(Box<Other>);",
       "template <class T> Box<T> f(T) { puts(__PRETTY_FUNCTION__); return {}; } int main() { f(0); }"},
  });
  for (const auto& [library, source] : cases) {
    SCOPED_TRACE(source);
    use(box + library, source);
    EXPECT_THAT(expect_the_plain_program(), testing::Not(testing::IsEmpty()));
  }
}

TEST_P(AsWritten, ASpellingThatIsProvedOrWasConfirmedIsSliced) {
  const std::string library =
      "template <class T, class U = int> struct Box {}; extern \"C\" int puts(const char*); struct Item;"
      "struct Idle { Box<Item*> first; Box<char> second; };"
      "template <class T> void f() { puts(__PRETTY_FUNCTION__); }"
      "template <class T> constexpr int size() { return sizeof __PRETTY_FUNCTION__; } template <class T> int g() { "
      "return size<T>(); }";
  use(library,
      "struct Own; template <class T> int h() { return g<T>(); } int main() { f<Box<Item*>>(); f<Box<Own>>(); }");
  expect_the_plain_program();
  EXPECT_TRUE(was_sliced());

  use(library, "int main() { f<Box<char>>(); }");
  expect_the_plain_program();
  EXPECT_EQ(mode(), is_gcc() ? "plain" : "sliced");
  use(library, "int main() { f<Box<char>>(); return 0; }");
  expect_the_plain_program();
  EXPECT_TRUE(was_sliced());
}

INSTANTIATE_TEST_SUITE_P(Compilers, AsWritten, both_compilers());

}  // namespace
}  // namespace fatwood
