#include "driver/launcher.h"

#include <gmock/gmock.h>

#include <random>

#include "base/shell.h"
#include "base/text.h"
#include "frontend/launcher/command_line.h"

namespace fatwood::launcher {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Launcher : public testing::Test {
 protected:
  Launcher() {
    make_folders(root / "my lib");
    make_folders(root / "src");
    write_file(root / "my lib/lib.h", "inline int seven() { return 7; }\ninline int unused() { return 0; }\n");
    write_file(root / "src/a.cpp",
               "#include <cstdio>\n#include <lib.h>\nint main() { puts(__FILE__); return seven(); }");
  }

  [[nodiscard]] Command command(std::string_view text) const {
    return {split_shell_words(text), root, current_environment()};
  }

  // The line that the command adds to the report.
  std::string report_of(std::string_view text) {
    write_file(options.report, "");
    outcome = launch(command(text), options);
    return read_file(options.report);
  }

  [[nodiscard]] ProcessResult link_and_run(const std::string& link) const {
    const ProcessResult linked = run_process(command(link + " -o program"));
    EXPECT_TRUE(linked.ok()) << linked.standard_error;
    return run_process(command("./program"));
  }

  TemporaryFolder folder;
  fs::path root = folder.path();
  BuildOptions options{.store = root / "store", .report = root / "report"};
  std::optional<Outcome> outcome;
};

constexpr std::string_view sliced = R"("mode":"sliced")";

TEST_F(Launcher, MakesTheObjectAndItsRuleAndKeepsTheSpellingOfTheSource) {
  const std::string text = "c++ -isystem 'my lib' -MD -MP -c src/a.cpp -o 'src/a b.o'";
  EXPECT_THAT(report_of(text), HasSubstr(sliced));
  const ProcessResult ran = link_and_run("c++ 'src/a b.o'");
  EXPECT_EQ(ran.status, 7);
  EXPECT_EQ(ran.standard_output, "src/a.cpp\n");
  const std::string rule = read_file(root / "src/a b.d");
  EXPECT_THAT(rule, StartsWith("src/a\\ b.o: src/a.cpp \\\n"));
  EXPECT_THAT(rule, HasSubstr("\nmy\\ lib/lib.h:\n"));
  EXPECT_THAT(rule, Not(HasSubstr("a.cpp:")));

  fs::remove(root / "src/a b.d");
  EXPECT_THAT(report_of(text), HasSubstr(R"("mode":"cached")"));
  EXPECT_EQ(read_file(root / "src/a b.d"), rule);

  write_file(root / "my lib/lib.h", "inline int seven() { return 8; }\n");
  EXPECT_THAT(report_of(text), HasSubstr(sliced));
  EXPECT_EQ(link_and_run("c++ 'src/a b.o'").status, 8);
}

TEST_F(Launcher, ItsRuleSpellsHeadersAsTheCompilerDoes) {
  for (const char* header : {"src/beside.h", "top.h", "forced.h", "my lib/other.h", "far/away.h"}) {
    make_folders((root / header).parent_path());
    write_file(root / header, "");
  }
  write_file(root / "src/b.cpp", "#include \"beside.h\"\n#include <top.h>\n#include <other.h>\n#include <away.h>\n");
  const auto lines_of = [&] { return split_shell_words(replace_all(read_file(root / "b.d"), "\\\n", "")); };
  const std::string text =
      "c++ -I. -I'src/../my lib' -I" + (root / "far").native() + " -include forced.h -MD -c src/b.cpp";
  ASSERT_TRUE(run_process(command(text)).ok());
  const Arguments plain = lines_of();
  EXPECT_THAT(report_of(text), HasSubstr(sliced));
  EXPECT_THAT(lines_of(), testing::UnorderedElementsAreArray(plain));
}

TEST_F(Launcher, KeepsAnObjectThatItMayNotSlice) {
  const std::string text = "c++ -isystem 'my lib' -O2 -fno-toplevel-reorder -MD -c src/a.cpp";
  EXPECT_THAT(report_of(text), HasSubstr("-fno-toplevel-reorder rules out slicing"));
  EXPECT_THAT(report_of(text), HasSubstr(R"("mode":"cached")"));
  EXPECT_THAT(read_file(root / "a.d"), HasSubstr("lib.h"));
  EXPECT_EQ(link_and_run("c++ a.o").standard_output, "src/a.cpp\n");
  write_file(root / "my lib/lib.h", "inline int seven() { return 8; }\n");
  EXPECT_THAT(report_of(text), HasSubstr(R"("mode":"plain")"));
  EXPECT_EQ(link_and_run("c++ a.o").status, 8);
}

TEST_F(Launcher, SaysNothingOfCodeThatAnOptimisingLinkLeavesOut) {
  write_file(root / "src/b.cpp",
             "void bad() __attribute__((error(\"no\")));\nvoid unused() { bad(); }\nint main() { return 3; }\n");
  EXPECT_THAT(report_of("c++ -O2 -flto -c src/b.cpp"), HasSubstr("before the link"));
  EXPECT_EQ(link_and_run("c++ -O2 -flto b.o").status, 3);
}

// Only the link sees that the call goes to Square::sides.
TEST_F(Launcher, SlicesForAnOptimisingLinkWithEveryBodyThatItMayCall) {
  write_file(root / "my lib/shape.h",
             "struct Shape { virtual int sides() { return 0; } };\n"
             "struct Square : Shape { virtual void key(); int sides() override { return 4; } };\n"
             "inline int idle() { return 5; }\n");
  write_file(root / "src/b.cpp", "#include <shape.h>\nint count(Square& shape) { return shape.sides(); }\n");
  write_file(root / "src/c.cpp",
             "#include <shape.h>\nvoid Square::key() {}\nint count(Square&);\n"
             "int main() { Square square; return count(square); }\n");
  for (const std::string source : {"src/b.cpp", "src/c.cpp"}) {
    EXPECT_THAT(report_of("c++ -isystem 'my lib' -O2 -flto=auto -fno-fat-lto-objects -c " + source),
                HasSubstr(R"("mode":"sliced")"));
  }
  EXPECT_THAT(read_file(root / "b.o"), HasSubstr(".gnu.lto_"));
  EXPECT_EQ(link_and_run("c++ -O2 -flto -Werror b.o c.o").status, 4);
}

TEST_F(Launcher, SlicesTorchsHeadersThoughTheyComeWithPlainI) {
  make_folders(root / "my lib/ATen");
  write_file(root / "my lib/ATen/ATen.h", "");
  append_to_file(root / "my lib/lib.h", "struct Cut { no_such_type member; };\n");
  EXPECT_THAT(report_of("c++ '-Imy lib' -c src/a.cpp"), HasSubstr(sliced));
  EXPECT_EQ(link_and_run("c++ a.o").status, 7);
}

TEST_F(Launcher, SaysWhatThePlainCompilerSays) {
  for (const char* source : {"int f() { int idle; return 0; }\n", "int f() { return no_such_name; }\n"}) {
    write_file(root / "src/a.cpp", source);
    const ProcessResult plain = run_process(command("c++ -Wall -c src/a.cpp"));
    report_of("c++ -Wall -c src/a.cpp");
    ASSERT_TRUE(outcome);
    EXPECT_EQ(outcome->succeeded, plain.ok());
    EXPECT_EQ(outcome->diagnostics, plain.standard_error);
  }
}

TEST_F(Launcher, LeavesOtherCommandsAloneAndSaysWhy) {
  write_file(root / "escapes", "-DA=\\\"b\\\"");
  for (const auto& [text, reason] : std::initializer_list<std::pair<const char*, const char*>>{
           {"c++ src/a.cpp", "with -c"},
           {"cc -c a.c", "with -c"},
           {"c++ -include src/a.cpp -c a.S", "with -c"},
           {"c++ -c src/a.cpp b.cpp", "several sources"},
           {"c++ -c src/a.cpp -o", "lacks a value"},
           {"c++ -c src/a.cpp -S", "-S"},
           {"c++ -c src/a.cpp -MM", "-MM"},
           {"c++ -c src/a.cpp -MF a.d", "without asking"},
           {"c++ -x c -c src/a.cpp", "the language c"},
           {"c++ -c src/a.cpp @escapes", "has escapes"},
           {"c++ -c src/a.cpp --coverage", "--coverage"},
           {"c++ -c src/a.cpp -ffile-prefix-map=src=x", "relative path"},
           {"c++ -c src/a.cpp -o src", "no file that can be replaced"},
           {"c++ -c src/a.cpp -o src/a.cpp", "no file that can be replaced"},
           {"c++ -c src/a.cpp -include /dev/stdin", "no ordinary file"},
           {"c++ -c src/a.cpp @/dev/fd/63", "no ordinary file"},
           {"c++ -c gone.cpp", "does not exist"},
           {"true -c src/a.cpp", "neither GCC nor Clang"}}) {
    EXPECT_THAT(report_of(text), HasSubstr(reason));
    EXPECT_FALSE(outcome) << text;
  }
}

TEST_F(Launcher, ReadsNvccsSpellingsAndResponseFiles) {
  write_file(root / "includes.rsp", "-I\"/a b\"\r\n-isystem=/c\r\n");
  const CompileCommand compile = parse_compile_command(
      command("/opt/nvcc --generate-dependencies-with-compile --dependency-output k.d -MT=k --options-file includes.rsp"
              " -Xptxas -v -x cu -c k.cu --output-file=k.obj"));
  EXPECT_THAT(compile.flags, ElementsAre("-I/a b", "-isystem=/c", "-Xptxas", "-v"));
  EXPECT_EQ(compile.source + ' ' + compile.object + ' ' + compile.rule->file, "k.cu k.obj k.d");
  EXPECT_THAT(compile.rule->targets, ElementsAre("k"));
}

TEST_F(Launcher, NoFlagIsLostOrMadeUp) {
  const Arguments pool = {"-c", "a.cpp", "-o", "b.o", "-I", "-DA", "-O2", "", "-include", "@", "-MD", "-MF", "-x"};
  std::mt19937 random(3);
  int understood = 0;
  for (int round = 0; round < 5000; ++round) {
    Command line = command("c++ -c");
    for (std::size_t left = random() % 7; left > 0; --left) line.arguments.push_back(pool[random() % pool.size()]);
    try {
      const CompileCommand compile = parse_compile_command(line);
      ++understood;
      ASSERT_EQ(compile.source, "a.cpp");
      ASSERT_THAT(compile.flags, testing::IsSubsetOf(line.arguments));
      const auto kept = std::ranges::count(compile.flags, "-DA") + (compile.object == "-DA" ? 1 : 0);
      if (!compile.rule) {
        ASSERT_EQ(kept, std::ranges::count(line.arguments, "-DA"));
      }
    } catch (const NotForUs& refusal) {
      ASSERT_STRNE(refusal.what(), "");
    }
  }
  EXPECT_GT(understood, 100);
}

}  // namespace
}  // namespace fatwood::launcher
