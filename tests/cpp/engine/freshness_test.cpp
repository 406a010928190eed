#include <fmt/format.h>

#include <array>
#include <random>

#include "action/action_cache.h"
#include "base/text.h"
#include "engine/cache/request_actions.h"
#include "engine/explain.h"
#include "engine/project.h"

namespace fatwood {
namespace {

using testing::HasSubstr;

class Fresh : public Project {
 protected:
  void shell(const std::string& text) const {
    const ProcessResult done = run_process({{"sh", "-ec", text}, folder.path(), current_environment()});
    ASSERT_TRUE(done.ok()) << text << done.standard_error;
  }

  void write_program(const std::string& name, const std::string& text) const {
    make_folders(path(name).parent_path());
    write_file_atomically(path(name), "#!/bin/sh\n" + text, true);
  }

  std::string output(const BuildOptions& with) {
    result = build(request, with);
    return run_process({{result.artifact}, {}, {}}).standard_output;
  }

  [[nodiscard]] bool is_kept() const { return find_fresh(request, options).has_value(); }
};

// Each input has two states, and the program prints a digit for each. Shell text sets one to $1.
struct Input {
  std::string_view expression;
  std::string_view change;
};

constexpr auto project_inputs = std::to_array<Input>({
    {"EDITED", "echo \"#define EDITED $1\" > lib/edited.h; touch -d @1 lib/edited.h"},
    {"SHADOWED", "rm -rf early; [ $1 = 0 ] || { mkdir early; echo '#define SHADOWED 1' > early/shadowed.h; }"},
    {"REVIVED", "rm -f made/revived.h; [ $1 = 0 ] || echo '#define REVIVED 1' > made/revived.h"},
    {"RETARGETED", "ln -sfn v$1 link-to-the-current-release"},
    {"TESTED_BESIDE", "rm -f beside.h; [ $1 = 0 ] || touch beside.h"},
    {"TESTED_ON_PATH", "rm -rf lib/deep; [ $1 = 0 ] || { mkdir lib/deep; touch lib/deep/tested.h; }"},
    {"assembled", "echo \".byte $1\" > table.s"},
    {"nested()", "echo -DNESTED=$1 > inner.rsp"},
    {"WRAPPED", "echo -DWRAPPED=$1 > wrapper.flags"},
    {"thin()", "cp thin$1.o member.o"},
    {"chosen()", "rm -f first/libchosen.a; [ $1 = 0 ] || cp libchosen1.a first/libchosen.a"},
    {"scripted()", "echo \"INPUT(scripted$1.o)\" > inner.ld"},
});

constexpr std::string_view project_files = R"(mkdir links made v0 v1 first second
echo '#define SHADOWED 0' > lib/shadowed.h
echo '#define REVIVED 0' > lib/revived.h
ln -s ../made/revived.h links/revived.h
echo @inner.rsp > outer.rsp
echo 'INPUT(inner.ld)' > outer.ld
for n in 0 1; do
  echo "#define RETARGETED $n" > v$n/retargeted.h
  for name in thin chosen scripted; do echo "int $name() { return $n; }" | c++ -c -xc++ - -o $name$n.o; done
done
cp thin0.o member.o; ar rcsT libthin.a member.o
ar rcs second/libchosen.a chosen0.o; ar rcs libchosen1.a chosen1.o)";

constexpr std::string_view project_head = R"(#include <edited.h>
#include <shadowed.h>
#include <revived.h>
#include <retargeted.h>
#define TEXT(name) #name
#if __has_include(TEXT(beside.h))
#define TESTED_BESIDE 1
#else
#define TESTED_BESIDE 0
#endif
#if __has_include(NAME)
#define TESTED_ON_PATH 1
#else
#define TESTED_ON_PATH 0
#endif
asm(".data\nassembled: .incl" "ude \"table.s\"\n.text");
extern "C" char assembled;
extern "C" int putchar(int);
int nested(), thin(), chosen(), scripted();
int main() {
)";

TEST_F(Fresh, AfterAnyOneChangeABuildIsThatOfAnEmptyStore) {
  shell(std::string(project_files));
  write_program("wrapper", "exec c++ $(cat wrapper.flags) \"$@\"");
  request.cxx = {path("wrapper")};
  request.link_flags = {"-L.", "-Lfirst", "-Lsecond", "-lthin", "-lchosen", "outer.ld"};
  std::string source(project_head);
  for (const Input& input : project_inputs) source += fmt::format("putchar('0' + {});\n", input.expression);
  add_source("a.cpp", source + "}\n",
             {"-Iearly", "-Ilinks", "-isystem", path("link-to-the-current-release"), "-DNAME=<deep/tested.h>"});
  add_source("b.cpp", "int nested() { return NESTED; }\n", {"@outer.rsp", "-MMD"});

  std::string digits(project_inputs.size(), '0');
  const auto set = [&](std::size_t which) {
    shell(fmt::format("set -- {}; {}", digits[which], project_inputs.at(which).change));
  };
  std::vector<std::size_t> order;
  for (std::size_t which = 0; which < digits.size(); ++which) {
    set(which);
    order.push_back(which);
  }
  ASSERT_EQ(output(options), digits);
  EXPECT_EQ(mode(0), "sliced") << result.units[0].reason;
  EXPECT_EQ(mode(1), "plain");

  // Every input changes once, and some change back. --gtest_shuffle gives other seeds.
  const int seed = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1;
  std::mt19937 random(seed);
  for (int more = 0; more < 4; ++more) order.push_back(random() % digits.size());
  std::ranges::shuffle(order, random);
  for (const std::size_t which : order) {
    SCOPED_TRACE(fmt::format("seed {}, {}", seed, project_inputs.at(which).expression));
    digits[which] ^= 1;
    set(which);
    const TemporaryFolder empty;
    ASSERT_EQ(output({.store = empty.path()}), digits);
    const Digest from_nothing = result.digest;
    ASSERT_EQ(output(options), digits);
    EXPECT_EQ(result.digest, from_nothing);
    EXPECT_TRUE(is_kept()) << explain_build("probe", options);
  }
}

TEST_F(Fresh, AWrapperIsAskedWhatItWouldRun) {
  write_program("wrapper", "exec c++ $(env | sed -n s/^[S]ITE_.*=-D/-DVALUE/p) \"$@\"");
  request.cxx = {path("wrapper")};
  add_source("a.cpp", "#ifdef VALUE1\nint main() { return 1; }\n#else\nint main() { return 2; }\n#endif\n");
  for (const int value : {1, 2}) {
    request.environment["SITE_FLAGS"] = fmt::format("-D{}", value);
    EXPECT_EQ(answer(), value);
    EXPECT_TRUE(is_kept());
  }
}

TEST_F(Fresh, TheToolsThatAFlagLeadsToCountWithTheirVariables) {
  request.cxx = {"c++"};
  add_source("a.cpp", "extern char low, high;\nint main() { return (long)&low + (long)&high; }\n",
             {"-Btools/", "-fno-pie"});
  request.link_flags = {"-Btools/", "-no-pie"};
  write_program("tools/ld", "exec /usr/bin/ld \"$@\" --defsym=low=${LOW:-1} --defsym=high=10");
  EXPECT_EQ(answer(), 11);
  EXPECT_TRUE(is_kept());
  request.environment["LOW"] = "2";
  EXPECT_EQ(answer(), 12);
  write_program("tools/as", "echo 'error: another assembler' >&2; exit 1");
  EXPECT_TRUE(fails_with("another assembler"));
}

TEST_F(Fresh, NativeInAWrapperOrAResponseFileTiesAResultToTheProcessor) {
  const auto is_tied = [&] {
    fs::remove_all(options.store);
    EXPECT_EQ(answer(), 0);
    const Store store(options.store);
    Query query(RequestActions(request, options).unit(0));
    const Inputs inputs =
        ActionCache({store, request.environment, request.working_directory}).find(query).value().inputs;
    return std::ranges::count(inputs.fingerprints, Fingerprint::Kind::processor, &Fingerprint::kind) > 0;
  };
  add_source("a.cpp", "int main() {}\n", {"@flags"});
  write("flags", "-O1");
  EXPECT_FALSE(is_tied());
  write("flags", "-mtune=native");
  EXPECT_TRUE(is_tied());
  write("flags", "-O1");
  write("hook", "exec c++ -mtune=native \"$@\"");
  EXPECT_TRUE(is_tied());
}

TEST_F(Fresh, APrecompiledHeaderIsUsedAsTheCompilerUsesIt) {
  request.cxx = {"g++"};
  write("lib/value.h", "#define VALUE 1\n");
  add_source("a.cpp", "#include <value.h>\nint main() { return VALUE; }\n");
  EXPECT_EQ(answer(), 1);
  EXPECT_EQ(mode(), "sliced");
  for (const int value : {2, 3}) {
    shell(fmt::format("echo '#define VALUE {}' > other.h; g++ other.h -o lib/value.h.gch", value));
    EXPECT_EQ(answer(), value);
    EXPECT_THAT(result.units[0].reason, HasSubstr("value.h.gch"));
  }
}

TEST_F(Fresh, ExplainSaysWhyAResultWasNotKept) {
  add_source("a.cpp", "int main() { return __TIME__[2]; }\n");
  EXPECT_EQ(answer(), ':');
  EXPECT_THAT(explain_build("probe", options), HasSubstr("a.cpp was not kept, as it has the date or the time in it"));

  write("a.cpp", "#if 0\n__TIME__\n#endif\nint main() { return 1; }\n");
  EXPECT_EQ(answer(), 1);
  EXPECT_FALSE(was_not_kept("probe", options));

  write("a.cpp", "int main() { return 2; }\n");
  write("hook", "exec env -i PATH=\"$PATH\" c++ \"$@\"");
  EXPECT_EQ(answer(), 2);
  EXPECT_FALSE(is_kept());
  EXPECT_THAT(explain_build("probe", options), HasSubstr("c++ reads cannot be seen"));
}

TEST_F(Fresh, AStringThatSharesItsBytesWithAPathSurvivesAMove) {
  const auto build_in = [&](const std::string& tree) {
    request.working_directory = path(tree);
    request.sources = {{path(tree + "/a.cpp"), Language::cxx, {"-O2"}}};
    return output(options);
  };
  write("old/a.cpp",
        "#include <assert.h>\n#include <stdio.h>\nint main(int n, char**) { assert(n); puts(\"old/a.cpp\"); }");
  EXPECT_EQ(build_in("old"), "old/a.cpp\n");
  fs::rename(path("old"), path("new"));
  EXPECT_EQ(build_in("new"), "old/a.cpp\n");
  EXPECT_FALSE(contains(read_file(result.artifact), path("old").native()));
}

}  // namespace
}  // namespace fatwood
