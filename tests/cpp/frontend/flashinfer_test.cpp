#include <random>

#include "base/text.h"
#include "frontend/flashinfer/division.h"
#include "frontend/skeleton.h"

namespace fatwood::ninja {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view usual_module = R"(# A comment
ninja_required_version = 1.3
name = norm
flags = -DNAME=${name}_op $
    '-DTEXT="a b"' -isystem /in$ c
rule compile
  command = $launcher c++ -MMD -MF $out.d $flags -c $in -o $out $late
  depfile = $out.d
rule cuda_compile
  command = ccache nvcc --generate-dependencies-with-compile --dependency-output $out.d $flags -c $in -o $out
rule link
  command = c++ $in -shared -lcudart -o $out
build $name/a.o: compile /src/a$ $:$$.cpp
build $name/b.o: cuda_compile /src/b.cu
  flags = -O3 -DFOR=$name
build $name/$name.so: link $name/a.o $name/b.o
default $name/$name.so
late = -O2
)";

class NinjaFiles : public Skeleton {
 protected:
  Division divide(std::string_view text) const { return divide_work(write("ops/build.ninja", text), at("ops"), {}); }

  [[nodiscard]] std::string reason_for(std::string_view text) const {
    const Division division = divide(text);
    return division.libraries.empty() && division.for_ninja.size() == 1 ? division.for_ninja[0].reason : "accepted";
  }
};

TEST_F(NinjaFiles, AModuleBecomesARequestWithEitherLineEnding) {
  for (const char* ending : {"\n", "\r\n"}) {
    const Division division = divide(replace_all(usual_module, "\n", ending));
    ASSERT_THAT(division.for_ninja, IsEmpty());
    const Request& request = division.libraries.at(0).request;
    EXPECT_EQ(division.libraries[0].output, at("ops/norm/norm.so"));
    EXPECT_EQ(request.name, "norm");
    EXPECT_EQ(request.sources.at(0).path, "/src/a :$.cpp");
    EXPECT_THAT(request.sources[0].flags,
                ElementsAre("-DNAME=norm_op", "-DTEXT=\"a b\"", "-isystem", "/in", "c", "-O2"));
    EXPECT_EQ(request.sources.at(1).language, Language::cuda);
    EXPECT_THAT(request.sources[1].flags, ElementsAre("-O3", "-DFOR=norm"));
    EXPECT_THAT(request.nvcc, ElementsAre("ccache", "nvcc"));
    EXPECT_THAT(request.linker, IsEmpty());
    EXPECT_THAT(request.link_flags, ElementsAre("-lcudart"));
  }
}

TEST_F(NinjaFiles, NvccMayBeTheLinker) {
  const Division division = divide(replace_all(usual_module, "c++ $in", "nvcc -shared -arch=sm_90 $in"));
  EXPECT_THAT(division.libraries.at(0).request.linker, ElementsAre("nvcc", "-arch=sm_90"));
}

TEST_F(NinjaFiles, CommandsRunBesideTheLibraryUnlessAFlagCouldTell) {
  const std::string text = replace_all(usual_module, "-O2", "-Iheaders");
  EXPECT_EQ(divide(text).libraries.at(0).request.working_directory, at("ops/norm"));
  write("ops/headers/a.h");
  EXPECT_EQ(divide(text).libraries.at(0).request.working_directory, at("ops"));
}

TEST_F(NinjaFiles, AllElseIsLeftToNinjaWithAReason) {
  const auto reason = [&](std::string_view from, std::string_view to) {
    return reason_for(replace_all(usual_module, from, to));
  };
  for (const char* text : {"$$HOME", "\"$$HOME\"", "`id`", "*.o", "; true", "> log", "~/x", "# more", "'open"}) {
    EXPECT_THAT(reason("-O2", text), HasSubstr("needs a shell")) << text;
  }
  EXPECT_THAT(reason("$launcher", "A=1"), HasSubstr("does not start with a program"));
  EXPECT_THAT(reason("/src/b.cu", "/src/b.cu | /src/b.cubin"), HasSubstr("paths after '|'"));
  EXPECT_THAT(reason("/src/b.cu", "b.cu"), HasSubstr("relative path"));
  EXPECT_THAT(reason("  depfile", "  rspfile"), HasSubstr("uses rspfile"));
  EXPECT_THAT(reason("-shared", ""), HasSubstr("no shared library"));
  EXPECT_THAT(reason("b.o: cuda", "a.o: cuda"), HasSubstr("two steps make norm/a.o"));
  EXPECT_THAT(reason(" $name/b.o\n", "\n"), HasSubstr("belongs to no library"));
  EXPECT_THAT(reason("default $name/$name.so", "default $name/a.o"), HasSubstr("no default target"));
  EXPECT_THAT(reason("name = norm", "include other.ninja"), HasSubstr("line 3, has the statement 'include'"));
  EXPECT_THAT(reason("$late", "$command"), HasSubstr("refers to itself"));
  EXPECT_THAT(reason("# A", "\xEF\xBB\xBF# A"), HasSubstr("line 1"));
}

TEST_F(NinjaFiles, SubninjasHaveScopesOfTheirOwnAndAreLeftToNinjaOneByOne) {
  write("ops/one.ninja", usual_module);
  write("ops/two.ninja", replace_all(replace_all(usual_module, "= norm", "= two"), "-O2", "$inherited"));
  write("ops/odd.ninja", replace_all(replace_all(usual_module, "= norm", "= odd"), "-O2", "&& true"));
  const Division division = divide("subninja one.ninja\nsubninja odd.ninja\nsubninja two.ninja\n");
  EXPECT_EQ(division.libraries.size(), 2);
  ASSERT_EQ(division.for_ninja.size(), 1);
  EXPECT_EQ(division.for_ninja[0].file, at("ops/odd.ninja"));

  EXPECT_EQ(divide("inherited = -g\nsubninja two.ninja\n").libraries.at(0).request.sources[0].flags.back(), "-g");
  EXPECT_THAT(reason_for("inherited = -g\nsubninja two.ninja\nsubninja odd.ninja\n"), HasSubstr("needs a shell"));
}

TEST_F(NinjaFiles, NestingAndExpansionAreLimited) {
  EXPECT_THAT(reason_for("subninja build.ninja\n"), HasSubstr("more than 8 deep"));
  std::string doubling = "a = " + std::string(1000, 'x') + '\n';
  for (int line = 0; line < 60; ++line) doubling += "a = $a$a\n";
  EXPECT_THAT(reason_for(doubling), HasSubstr("more than 256 MiB"));
}

TEST_F(NinjaFiles, AMangledFileIsEitherOursOrNinjas) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (int round = 0; round < 1000; ++round) {
    std::string text(usual_module);
    text.erase(random() % text.size(), random() % 20);
    text[random() % text.size()] = "$:| \n{}'\"\\#\r"[random() % 13];
    const Division division = divide(text);
    ASSERT_EQ(division.libraries.size() + division.for_ninja.size(), 1) << text;
    for (const Library& library : division.libraries) EXPECT_EQ(library.request.sources.size(), 2) << text;
  }
}

}  // namespace
}  // namespace fatwood::ninja
