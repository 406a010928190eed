#include <fmt/format.h>

#include "engine/with_nvcc.h"

namespace fatwood {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Cuda : public WithNvcc {
 protected:
  static std::string source_with(const std::string& statement) {
    return "namespace { __global__ void k(int* x) { " + statement +
           " } }\nint main(int count, char**) { if (count > 1) k<<<1, 1>>>(nullptr); return 9; }\n";
  }

  // PTX, left uncompressed, shows in the product.
  const Arguments flags = {"-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_80,code=compute_80",
                           "-Xfatbin=-compress=false"};
};

TEST_F(Cuda, AnEditToAKernelsBodyRunsNoStepOfTheHost) {
  add_source("k.cu", source_with("*x = 123456;"), flags);
  EXPECT_EQ(answer(), 9);
  EXPECT_EQ(mode(), "sliced") << result.units[0].reason << result.units[0].sliced_output;
  EXPECT_EQ(result.warnings, "");
  EXPECT_TRUE(contains(read_file(result.artifact), "123456"));

  write("k.cu", source_with("*x = 654321;"));
  EXPECT_EQ(answer(), 9);
  EXPECT_THAT(steps_run(), ElementsAre("embed", "fatbinary", "lean cicc compute_80", "ptxas sm_80"));
  EXPECT_TRUE(contains(read_file(result.artifact), "654321"));

  request.sources.clear();
  add_source("moved/k.cu", source_with("*x = 654321;"), flags);
  EXPECT_EQ(answer(), 9);
  EXPECT_THAT(steps_run(), IsEmpty());
}

TEST_F(Cuda, ANewLineAboveAKernelRunsNoStepOfTheHostAndMovesItsMessages) {
  write("lib/place.h",
        "struct Place { static Place current(int n = __builtin_LINE()) { return {n}; } int current_line; };\n"
        "struct Cursor { Cursor(int current) : current(current) {} int current; };\n");
  const std::string source =
      "#include <place.h>\n#include <cstdio>\n__global__ void k(int x) { printf(\"%d\", x); }\n"
      "int main() { printf(\"%s:%d\", \"line\", __LINE__); return Place{Cursor(9).current}.current_line; }\n";
  const auto printed = [&] { return run_process({{result.artifact}, {}, request.environment}).standard_output; };
  add_source("k.cu", source, {"-arch=sm_80", "-O2"});
  EXPECT_EQ(answer(), 9);
  EXPECT_EQ(mode(), "sliced") << result.units[0].reason;
  EXPECT_EQ(printed(), "line:4");

  write("k.cu", std::string(100, '\n') + source);
  EXPECT_EQ(answer(), 9);
  EXPECT_THAT(steps_run(), IsEmpty());
  EXPECT_EQ(printed(), "line:104");

  for (const int lines : {0, 5}) {
    write("k.cu",
          std::string(lines, '\n') + "#include <place.h>\nint main() { return Place::current().current_line; }");
    EXPECT_EQ(answer(), lines + 2);
  }
}

TEST_F(Cuda, ACopyInAnotherFolderRunsNoStepAndNamesItsOwnFile) {
  write("lib/check.h", R"(#include <cassert>
    #undef assert
    #define assert(x) ((x) ? void(0) : __assert_fail(#x, __FILE__, __LINE__, __func__)))");
  for (const std::string name : {"a/k.cu", "a much longer name/k.cu"}) {
    request.sources.clear();
    add_source(name, "#include <check.h>\n__global__ void k() {}\nint main(int count, char**) { assert(count > 1); }\n",
               {"-arch=sm_80", "-O2"});
    result = build(request, options);
    EXPECT_THAT(run_process({{result.artifact}, {}, request.environment}).standard_error,
                HasSubstr(path(name).native() + ":3:"));
  }
  EXPECT_THAT(steps_run(), IsEmpty());
}

TEST_F(Cuda, AnErrorOfTheUsersGetsItsFilesNameFromTheCompiler) {
  add_source("k.cu", R"(
    struct Where { const char* function; const char* file; unsigned line; };
    struct OwnError { int size; OwnError(Where where) : size(__builtin_strlen(where.file)) {} };
    int main() { return OwnError({__func__, __FILE__, static_cast<unsigned>(__LINE__)}).size == sizeof __FILE__ - 1; })",
             {"-arch=sm_80", "-O3"});
  EXPECT_EQ(answer(), 1);
  EXPECT_EQ(mode(), "sliced");
}

TEST_F(Cuda, AnAssertThatAsksTheCompilerForItsLineCountsOnlyWhenItMoves) {
  write("lib/check.h", R"(#include <cassert>
    #undef assert
    #define assert(x) ((x) ? void(0) : __assert_fail(#x, __builtin_FILE(), __builtin_LINE(), __PRETTY_FUNCTION__)))");
  const std::string host =
      fmt::format("#include <check.h>\nint main(int count, char**) {{ assert(count > 1 && \"{:x<300}\"); }}\n", "");
  const std::string kernel = "__global__ void k(int* x) { *x = 1; }\n";
  const auto message = [&] {
    result = build(request, options);
    return run_process({{result.artifact}, {}, request.environment}).standard_error;
  };
  add_source("k.cu", host + kernel + "int after;", {"-arch=sm_80"});
  EXPECT_THAT(message(), HasSubstr("k.cu:2:"));
  write("k.cu", host + "\n" + kernel + "\nint after;");
  EXPECT_THAT(message(), HasSubstr("k.cu:2:"));
  EXPECT_THAT(steps_run(), IsEmpty());
  write("k.cu", "\n" + host + kernel + "int after;");
  EXPECT_THAT(message(), HasSubstr("k.cu:3:"));
}

TEST_F(Cuda, ALargeLibraryByDashIIsSlicedAndStillChecked) {
  std::string library;
  for (int number = 0; number < 6000; ++number) {
    library += fmt::format(
        "inline int function_that_nothing_needs_{0}(int argument) {{ return argument * {0} + argument; }}\n", number);
  }
  write("vendor/big/all.h", library);
  const auto source = [](int value) {
    return fmt::format("#include <big/all.h>\nint main() {{ return function_that_nothing_needs_2({}); }}\n", value);
  };
  add_source("k.cu", source(1), {"-arch=sm_80", "-Ivendor"});
  EXPECT_EQ(answer(), 3);
  EXPECT_THAT(steps_run(), testing::Contains("check headers"));
  EXPECT_LT(result.units[0].kept_tokens, 80'000);

  write("k.cu", source(2));
  EXPECT_EQ(answer(), 6);
  EXPECT_THAT(steps_run(), ElementsAre("compile", "cudafe++"));

  write("vendor/big/all.h", library + "inline int being_written() { return misspelt; }\n");
  EXPECT_TRUE(fails_with("all.h(6001): error: identifier \"misspelt\" is undefined"));
  write("vendor/big/all.h", library + "#ifdef __CUDA_ARCH__\n__device__ inline int mine() { return slip; }\n#endif\n");
  EXPECT_TRUE(fails_with("all.h(6002): error: identifier \"slip\" is undefined"));
}

TEST_F(Cuda, AVariableWhoseInitialiserActsIsNotCalledUnused) {
  add_source("k.cu",
             "int enter() { return 9; }\nstatic int entered = enter();\nint main() { int spare = 1; return 9; }\n",
             {"-arch=sm_80"});
  EXPECT_EQ(answer(), 9);
  EXPECT_THAT(result.warnings, HasSubstr("\"spare\""));
  EXPECT_THAT(result.warnings, testing::Not(HasSubstr("\"entered\"")));
}

TEST_F(Cuda, KernelsThatALibraryLaunchesAreThereWhereTheHostsTextIsWhole) {
  write("lib/launch.h",
        "template <class T> __global__ void kernel(T) {}\nstruct Size { int n; };\n"
        "template <class T> struct Launcher { void operator()(const Size& s) { kernel<<<s.n, 1>>>(T()); } };");
  add_source("k.cu",
             "#include <launch.h>\ntemplate <class T> int length() { return sizeof __PRETTY_FUNCTION__; }\n"
             "int main(int count, char**) { if (count > 1) Launcher<int>()({1}); return length<int>() > 0; }\n",
             flags);
  EXPECT_EQ(answer(), 1);
  EXPECT_THAT(result.units[0].reason, HasSubstr("its host code is whole"));
  EXPECT_EQ(mode(), "widened");
}

TEST_F(Cuda, OneMoreArchitectureRunsOnlyItsOwnPasses) {
  add_source("k.cu", source_with("*x = 1;"), {"-gencode=arch=compute_86,code=sm_86"});
  EXPECT_EQ(answer(), 9);
  request.sources[0].flags.emplace_back("-gencode=arch=compute_90a,code=sm_90a");
  EXPECT_EQ(answer(), 9);
  EXPECT_THAT(steps_run(), ElementsAre("cicc compute_90a", "embed", "fatbinary", "ptxas sm_90a"));
  request.sources[0].flags.emplace_back("-gencode=arch=compute_80,code=sm_80");
  EXPECT_EQ(answer(), 9);
  EXPECT_THAT(steps_run(), ElementsAre("cicc compute_80", "embed", "fatbinary", "ptxas sm_80"));
}

TEST_F(Cuda, HostCodeThatReadsTheListOfArchitecturesIsCompiledAgain) {
  add_source("k.cu", "int main() { return (int[]){__CUDA_ARCH_LIST__}[0] / 10; }\n",
             {"-gencode=arch=compute_86,code=sm_86"});
  EXPECT_EQ(answer(), 86);
  request.sources[0].flags.emplace_back("-gencode=arch=compute_80,code=sm_80");
  EXPECT_EQ(answer(), 80);
}

TEST_F(Cuda, DeviceLambdasAreSliced) {
  add_source("k.cu",
             "template <class F> __global__ void apply(F f) { f(); }\n"
             "void a(int* p) { apply<<<1, 1>>>([=] __device__ { *p = 1; }); }\n"
             "void b(int* p) { apply<<<1, 1>>>([=] __host__ __device__ { *p = 2; }); }\n"
             "int main() { return 9; }\n",
             {"-arch=sm_80", "--extended-lambda"});
  options.verify = true;
  EXPECT_EQ(answer(), 9);
  EXPECT_EQ(mode(), "sliced") << result.units[0].reason << result.units[0].sliced_output;
}

TEST_F(Cuda, NamesakesWithEqualKernelsLinkTogether) {
  const std::string text = "namespace { __global__ void k() {} }\nvoid NAME() { k<<<1, 1>>>(); }\n";
  add_source("a/k.cu", text,
             {"-DNAME=a", "-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=sm_90"});
  add_source("b/k.cu", text, {"-DNAME=b", "-arch=sm_80", "-lineinfo", "-g"});
  add_source("main.cpp", "int main() { return 9; }\n");
  EXPECT_EQ(answer(), 9);
  EXPECT_EQ(mode(0), "sliced");
  EXPECT_EQ(mode(1), "sliced");
  EXPECT_THAT(steps_run(), testing::IsSupersetOf({"cicc compute_80", "cicc compute_90"}));
}

TEST_F(Cuda, VerifyingComparesHostAndDeviceAndOverlooksUnusedEmptyObjects) {
  options.verify = true;
  write("lib/lib.h", R"(struct Empty {};
    namespace lib { static constexpr __device__ Empty idle{}; inline __device__ int five() { return 5; } })");
  add_source("k.cu", "#include <lib.h>\n" + source_with("*x = lib::five();"), flags);
  EXPECT_EQ(answer(), 9);
  EXPECT_EQ(result.units[0].verdict, "same");
  EXPECT_THAT(steps_run(), testing::IsSupersetOf({"verify compile whole", "verify sliced cicc compute_80"}));
}

// As Thrust does in CUDA 12.
TEST_F(Cuda, AVariableThatOnlyTheDeviceSeesAsItsOwnKeepsItsShadow) {
  write("lib/lib.h", R"(namespace lib { struct Policy {};
    #ifdef __CUDA_ARCH__
    static const __device__ Policy policy;
    #else
    static constexpr Policy policy;
    #endif
    })");
  add_source("k.cu", "#include <lib.h>\n" + source_with("*x = 1;"), flags);
  EXPECT_EQ(answer(), 9);
  EXPECT_EQ(mode(), "sliced") << result.units[0].reason << result.units[0].sliced_output;
}

TEST_F(Cuda, APlainMistakeIsShownWithoutAWholeCompile) {
  options.report = path("report");
  add_source("k.cu", source_with("*x = no_such_name;"), flags);
  EXPECT_TRUE(fails_with("k.cu(1): error: identifier \"no_such_name\" is undefined"));
  EXPECT_THAT(read_file(options.report), testing::Not(HasSubstr("compile whole")));
}

TEST_F(Cuda, AFlagFromTheEnvironmentCanSelectPlainNvcc) {
  write("beside.h", "");
  add_source("k.cu", "", flags);
  request.generated = {{path("k.cu"), "#include \"beside.h\"\n" + source_with("*x = 1;")}};
  request.environment["NVCC_APPEND_FLAGS"] = "--source-in-ptx";
  EXPECT_EQ(answer(), 9);
  EXPECT_THAT(result.units[0].reason, HasSubstr("--source-in-ptx"));
  EXPECT_TRUE(find_fresh(request, options));
}

TEST_F(Cuda, AKernelThatAnUnusedFunctionInstantiatesStays) {
  write("lib/probe.h", R"(template <class T> __global__ void empty() {}
    inline __host__ __device__ void* address() { return reinterpret_cast<void*>(empty<void>); }
    inline void launch() { empty<int><<<1, 1>>>(); }
    struct Unused { void launch() { empty<char><<<1, 1>>>(); } };)");
  add_source("k.cu", "#include <probe.h>\n" + source_with("*x = 1;"), flags);
  options.verify = true;
  EXPECT_EQ(answer(), 9);
  EXPECT_EQ(mode(), "sliced") << result.units[0].reason;
  EXPECT_EQ(result.units[0].verdict, "same");
}

TEST_F(Cuda, TheDeviceHasWhatHostCodeNamesByAnyRoute) {
  write("lib/lib.h", R"(namespace lib { struct View { int* p; }; static __global__ void found(View v) { *v.p = 1; } }
    constexpr __device__ int table[2] = {1, 2};)");
  add_source("k.cu", R"(#include <lib.h>
    template <class T> __global__ void found(T) {}
    template <class T> __global__ void k(T* p) { *p = 1; }
    void by_default(int* p, void (*kernel)(int*) = k<int>) { kernel<<<1, 1>>>(p); }
    template <class T> constexpr auto pointer = k<T>;
    void one(int* p) { by_default(p); }
    void two(char* p) { pointer<char><<<1, 1>>>(p); }
    void by_arguments(lib::View v) { found<<<1, 1>>>(v); }
    const void* address() { return table; }
    int main() { return 9; })",
             {"-std=c++17", flags[1], flags[2]});
  options.verify = true;
  EXPECT_EQ(answer(), 9);
  EXPECT_EQ(mode(), "sliced") << result.units[0].reason << result.units[0].sliced_output;
  const std::string product = read_file(result.artifact);
  for (const char* name : {".entry _Z1kIiE", ".entry _Z1kIcE", "5foundENS", "5table"})
    EXPECT_TRUE(contains(product, name)) << name;
  EXPECT_FALSE(contains(product, "_Z5foundI"));
}

TEST_F(Cuda, AnErrorThatOnlyOneViewHasIsSeen) {
  const std::string only_for_device = "#ifdef __CUDA_ARCH__\n__device__ inline int one() { return 1; }\n#endif\n";
  write("lib/lib.h", only_for_device + "#ifndef __CUDA_ARCH__\ninline int on_host() { return 1; }\n#endif\n");
  add_source("k.cu", "#include <lib.h>\n" + source_with("*x = 1;"), flags);
  EXPECT_EQ(answer(), 9);
  write("k.cu", "#include <lib.h>\n" + source_with("*x = __CUDA_ARCH__;"));
  EXPECT_TRUE(fails_with("__CUDA_ARCH__"));
  write("k.cu", "#include <lib.h>\n" + source_with("*x = one();"));
  EXPECT_TRUE(fails_with("\"one\" is undefined"));
  write("k.cu", "#include <lib.h>\nint main() { return on_host(); }\n");
  EXPECT_TRUE(fails_with("\"on_host\" is undefined"));
}

TEST_F(Cuda, AKernelThatOnlyTheHostInstantiatesIsLeftToNvcc) {
  add_source("k.cu",
             "template <class T> __global__ void k() {}\nint main(int count, char**) {\n#ifndef __CUDA_ARCH__\n"
             "if (count > 1) k<int><<<1, 1>>>();\n#endif\nreturn 9; }\n",
             flags);
  EXPECT_EQ(answer(), 9);
  EXPECT_THAT(result.units[0].reason, HasSubstr("a kernel that the device lacks"));
}

TEST_F(Cuda, PathsStayTextWhenNvccHandsThemToItsShell) {
  write("h$a`b/value.h", "#define VALUE 4\n");
  Arguments own = flags;
  own.push_back("-I" + path("h$a`b").native());
  add_source("$x`touch ran`/k.cu", "#include <value.h>\nint main() { return VALUE; }\n", own);
  options.slice = false;
  EXPECT_EQ(answer(), 4);
  add_source("`touch ran`.cu", "", own);
  EXPECT_TRUE(throws(ErrorKind::bad_value, "Rename it", [&] { return answer(); }));
  EXPECT_FALSE(identify(path("ran")));
}

TEST_F(Cuda, AFileOfOptionsForAStepIsFollowedAndAForcedHeaderIsSliced) {
  write("forced.h", "");
  add_source("k.cu", source_with("*x = 1;"), {"-arch=sm_80", "-include", "forced.h"});
  EXPECT_EQ(answer(), 9);
  EXPECT_EQ(mode(), "sliced") << result.units[0].reason;
  request.sources[0].flags.emplace_back("-Xptxas=--options-file=" + path("options").native());
  write("options", "-O1");
  EXPECT_EQ(answer(), 9);
  write("options", "--no-such-option");
  EXPECT_TRUE(fails_with("no-such-option"));
}

}  // namespace
}  // namespace fatwood
