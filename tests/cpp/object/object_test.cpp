#include <gmock/gmock.h>

#include <random>

#include "base/files.h"
#include "base/lacks.h"
#include "base/process.h"
#include "base/text.h"
#include "base/throws.h"
#include "object/compare.h"
#include "object/symbols.h"

namespace fatwood::object {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Each edit below changes one thing in it.
constexpr std::string_view program = R"(
int elsewhere(const char*, double), other(const char*, double);
struct Caught {}; struct Missed {};
static int counter, second_counter;
static const int table[] = {3, 1, 4, 1, 5};
static int started = elsewhere("start", 0);
inline int helper(int x) { return elsewhere("text", x * 2.5); }
template <typename T> T instance(T x) { return x + 7; }
template int instance(int);
template <typename T> T inner(T x) { return x; }
template <typename T> T outer(T x) { return inner(x); }
int guarded(int x) noexcept { return outer(x); }
int count() { return ++counter; }
int count_again() { return --counter; }
int answer(int x) { try { return helper(table[x]); } catch (Caught&) { return -1; } }
)";

constexpr std::string_view unused = R"(
int never(const char*, double);
struct Unused { virtual ~Unused() { never("a destructor", 1.25); } };
static int unused_function() { Unused one; return never("long enough to shift all that follows", 9.75); }
template <typename T> T inner(T);
inline int instantiates_sooner() { return inner(1); }
static const char* const unused_text = "more";
)";

std::string compile(Arguments command, std::string_view source) {
  const TemporaryFolder folder;
  write_file(folder.path() / "a.cpp", source);
  const Arguments flags = flags_for_comparable_objects(command[0] == "clang++", command.back() == "-O2");
  command.insert(command.end(), flags.begin(), flags.end());
  command.insert(command.end(), {"-fPIC", "-c", "a.cpp"});
  const ProcessResult result = run_process({command, folder.path(), current_environment()});
  EXPECT_TRUE(result.ok()) << result.standard_error;
  return read_file(folder.path() / "a.o");
}

class HostCode : public testing::TestWithParam<Arguments> {
 protected:
  void SetUp() override {
    if (!find_program(GetParam()[0], current_environment())) return lacks(GetParam()[0] + " is not on PATH");
    whole = graph_of_elf(compile(GetParam(), std::string(unused).append(program)));
  }

  [[nodiscard]] std::vector<std::string> after(std::string_view from, std::string_view to) const {
    return differences(whole, graph_of_elf(compile(GetParam(), replace_all(program, from, to))));
  }

  CodeGraph whole;
};

TEST_P(HostCode, UnusedCodeMakesNoDifference) { EXPECT_THAT(after("answer", "answer"), IsEmpty()); }

TEST_P(HostCode, AnExtraExportOrImportIsADifference) {
  EXPECT_THAT(after("int count() {", "int more() { return 0; } int count() {"),
              ElementsAre(HasSubstr("more() is only")));
  EXPECT_THAT(after("return elsewhere", "return other"), Contains(HasSubstr("is only in the sliced build")));
}

TEST_P(HostCode, EachKindOfChangeIsFound) {
  EXPECT_THAT(after("\"text\"", "\"next\""), Contains(HasSubstr("next")));
  EXPECT_THAT(after("2.5", "3.5"), testing::SizeIs(1));
  EXPECT_THAT(after("4, 1, 5", "4, 1, 6"), Contains(HasSubstr("reached from answer(int)")));
  EXPECT_THAT(after("return elsewhere", "return other"), Contains(HasSubstr("other(char const*, double)")));
  EXPECT_THAT(after("(Caught&)", "(Missed&)"), Contains(HasSubstr("Missed")));
  EXPECT_THAT(after("--counter", "--second_counter"), Contains(HasSubstr("one variable in one build")));
  EXPECT_THAT(after("elsewhere(\"start\", 0)", "0"), Contains(HasSubstr(".init_array is missing")));
  EXPECT_THAT(after("template int instance(int);", ""), ElementsAre(HasSubstr("instance<int>(int) is missing")));
  EXPECT_THAT(after("int count() { return ++counter; }", ""), Contains(HasSubstr("count() is missing")));
  EXPECT_THAT(after("{ return elsewhere(\"text\", x * 2.5); }", ";"), Contains(HasSubstr("helper(int)")));
}

INSTANTIATE_TEST_SUITE_P(Compilers, HostCode,
                         testing::Values(Arguments{"g++", "-O0"}, Arguments{"g++", "-g", "-O2"},
                                         Arguments{"clang++", "-O0"}, Arguments{"clang++", "-O2"}));

constexpr std::string_view module = R"(// a comment
.version 9.0
.target sm_90
.extern .func (.param .b32 result) vprintf(.param .b64 text);
.global .align 1 .b8 $str$1[3] = {104, 105};
.global .align 4 .u32 total = 5;
.func helper();
.visible .entry kernel(.param .u64 kernel_param_0) {
  .loc 1 7 2
  mov.u64 %rd1, $str$1;
  @%p1 bra $L__BB1_2;
  call.uni helper, ();
$L__BB1_1:
  add.s32 %r1, %r1, 1;
$L__BB1_2:
  ret;
}
.func helper() { ld.global.u32 %r1, [total]; ret; }
)";

std::vector<std::string> ptx_after(std::string_view from, std::string_view to) {
  const std::string whole = std::string(module) + ".global .b8 unused[1];\n.func never() { ret; }\n";
  return differences(graph_of_ptx(whole), graph_of_ptx(replace_all(module, from, to)));
}

TEST(DeviceCode, NumbersOfLabelsAndPositionsMakeNoDifference) {
  EXPECT_THAT(ptx_after("BB1", "BB0"), IsEmpty());
  EXPECT_THAT(ptx_after("$str$1", "$str"), IsEmpty());
  EXPECT_THAT(ptx_after(".loc 1 7", ".loc 4 9"), IsEmpty());
}

TEST(DeviceCode, EachKindOfChangeIsFound) {
  EXPECT_THAT(ptx_after("add.s32", "sub.s32"), ElementsAre(HasSubstr("sub.s32 %r1")));
  EXPECT_THAT(ptx_after("bra $L__BB1_2", "bra $L__BB1_1"), ElementsAre(HasSubstr("kernel has")));
  EXPECT_THAT(ptx_after("105", "111"), ElementsAre(HasSubstr("reached from kernel")));
  EXPECT_THAT(ptx_after("= 5", "= 6"), ElementsAre(HasSubstr("total has")));
  EXPECT_THAT(ptx_after("sm_90", "sm_80"), ElementsAre(HasSubstr("sm_80")));
  EXPECT_THAT(ptx_after("entry kernel", "entry renamed"), Contains("kernel is missing from the sliced build"));
}

TEST(Symbols, ThoseThatAreUsedAndNotDefinedAreListed) {
  EXPECT_THAT(undefined_ptx_symbols(module), ElementsAre("vprintf"));
  EXPECT_THAT(undefined_elf_symbols(compile({"g++"}, "extern \"C\" { int a(); int b() { return a(); } }")),
              testing::AllOf(Contains("a"), testing::Not(Contains("b"))));
  EXPECT_TRUE(throws(ErrorKind::damaged, "ELF", [] { return undefined_elf_symbols("text"); }));
  EXPECT_TRUE(throws(ErrorKind::damaged, "PTX", [] { return undefined_ptx_symbols(".func f() {"); }));
}

void expect_read_or_refused(const std::string& intact, CodeGraph (*graph_of)(std::string_view)) {
  std::mt19937 random(7);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = intact.substr(0, round % 10 == 0 ? 1 + random() % intact.size() : intact.size());
    for (int edit = 0; edit < 4; ++edit) bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      const CodeGraph graph = graph_of(bytes);
      ASSERT_THAT(differences(graph, graph), IsEmpty()) << round;
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::damaged);
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, 2000);
}

TEST(Damage, IsReadOrRefused) {
  expect_read_or_refused(compile({"g++"}, program), graph_of_elf);
  expect_read_or_refused(std::string(module), graph_of_ptx);
}

}  // namespace
}  // namespace fatwood::object
