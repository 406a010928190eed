#include <fmt/format.h>

#include "base/text.h"
#include "engine/with_nvcc.h"

namespace fatwood {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class DeviceEdits : public WithNvcc {
 protected:
  DeviceEdits() {
    write("lib/half.h", "struct Unused { int x; };\n__device__ inline int halve(int x) { return x / 2; }\n");
    // PTX, left uncompressed, shows in the product.
    add_source("k.cu", "", {"-arch=sm_80", "-Xfatbin=-compress=false"});
  }

  void write_source() const {
    write("k.cu", fmt::format(R"(#include <half.h>
#include <cstdio>
constexpr int tile = 4; template <class T> __device__ T last;
template <class T> __device__ T spare(T x) {{ {} }}
template <class T> __global__ void k(T* x) {{ {}
}}
int main(int count, char**) {{
  if (count > 1) k<int><<<1, 1>>>(nullptr), k<float><<<1, 1>>>(nullptr);
  printf("%s:%d", "line", __LINE__);
  return {};
}}
)",
                              spare, kernel, host));
  }

  int answer_after(std::string& part, std::string text) {
    part = std::move(text);
    write_source();
    return answer();
  }

  [[nodiscard]] bool was_short() const {
    return steps_run() == Arguments{"embed", "fatbinary", "lean cicc compute_80", "ptxas sm_80"};
  }

  std::string spare = "return x;";
  std::string kernel = "*x = tile;";
  std::string host = "9";
};

TEST_F(DeviceEdits, CompileOnlyTheKernelsAndMoveTheHostsLines) {
  EXPECT_EQ(answer_after(kernel, "*x = tile + 123452;"), 9);
  EXPECT_THAT(read_file(result.artifact), HasSubstr("123456"));
  EXPECT_EQ(answer_after(kernel, "\n\n*x = halve(1308634) + tile;"), 9);
  EXPECT_TRUE(was_short());
  EXPECT_THAT(read_file(result.artifact), HasSubstr("654321"));
  EXPECT_EQ(run_process({{result.artifact}, {}, request.environment}).standard_output, "line:11");
  EXPECT_EQ(answer_after(spare, "return x + 1;"), 9);
  EXPECT_THAT(steps_run(), ElementsAre("lean cicc compute_80"));
  EXPECT_EQ(answer_after(spare, "return x + 1; /* Said again. */"), 9);
  EXPECT_THAT(steps_run(), IsEmpty());
  EXPECT_EQ(answer_after(host, "8"), 8);
  EXPECT_THAT(steps_run(), Contains("compile"));
}

TEST_F(DeviceEdits, LeaveMessagesAndNewVariablesToTheWholePath) {
  EXPECT_EQ(answer_after(host, "9"), 9);
  EXPECT_EQ(answer_after(kernel, "int idle; *x = tile;"), 9);
  EXPECT_THAT(result.warnings, HasSubstr("\"idle\" was declared but never referenced"));
  EXPECT_EQ(answer_after(kernel, "*x = 1;"), 9);
  EXPECT_THAT(result.warnings, HasSubstr("\"tile\" was declared but never referenced"));
  EXPECT_EQ(answer_after(kernel, "*x = tile + ++last<T>;"), 9);
  EXPECT_THAT(steps_run(), Contains("cicc compute_80"));
  EXPECT_EQ(answer_after(kernel, "*x = 2 * tile;"), 9);
  EXPECT_THAT(steps_run(), Contains("lean cicc compute_80"));

  spare = "return x + nowhere;";
  write_source();
  EXPECT_TRUE(fails_with("\"nowhere\" is undefined"));
  spare = "\n#ifndef __CUDA_ARCH__\nx = nowhere;\n#endif\nreturn x;";
  write_source();
  EXPECT_TRUE(fails_with("\"nowhere\" is undefined"));
}

TEST_F(DeviceEdits, WarnOfWhatIsNoLongerUsedAndShowWhatOnlyTheHostInstantiates) {
  request.sources[0].flags.emplace_back("--extended-lambda");
  const auto messages_after = [&](std::string_view text, std::string_view old, std::string_view instead) {
    const std::string source =
        fmt::format("{}\nint main(int n, char**) {{ if (n > 1) k<<<1, 1>>>(nullptr); }}\n", text);
    write("k.cu", source);
    EXPECT_EQ(build(request, options).warnings, "") << text;
    write("k.cu", replace_all(source, old, instead));
    try {
      return build(request, options).warnings;
    } catch (const Error& error) {
      return std::string(error.what());
    }
  };
  EXPECT_THAT(messages_after("static __device__ int s;\n__global__ void k(int* x) { s = 1; *x = s; }", "= s;", "= 2;"),
              HasSubstr("set but never used"));
  EXPECT_THAT(messages_after(
                  "constexpr int c = 4;\n__device__ int f(int c) { return c; }\n__global__ void k(int* x) { *x = c; }",
                  "= c;", "= 2;"),
              HasSubstr("never referenced"));
  const std::string twice = "template <class T> __device__ T twice(T x) { return x * 2; }\n";
  for (const std::string_view host :
       {"void f() { (void)[] __device__(float x) { return twice(x); }; }",
        "template <class T> struct A { __device__ virtual T f(T x) { return twice(x); } };\n"
        "void* f() { return new A<float>; }"}) {
    EXPECT_THAT(messages_after(fmt::format("{}__global__ void k(int* x) {{ *x = twice(*x); }}\n{}", twice, host),
                               "x * 2", "x % 2"),
                HasSubstr("must have integral"));
  }
}

TEST_F(DeviceEdits, SeeWhatMovesOrLastsBeyondABody) {
  write("lib/half.h", "inline int here(int line = __builtin_LINE()) { return line; }\n");
  EXPECT_EQ(answer_after(host, "here()"), 10);
  EXPECT_EQ(answer_after(kernel, "*x = 2 * tile;"), 10);
  EXPECT_TRUE(was_short());
  EXPECT_EQ(answer_after(kernel, "\n*x = 3 * tile;"), 11);

  EXPECT_EQ(answer_after(host, "8"), 8);
  EXPECT_EQ(answer_after(kernel, "*x = tile;\n#pragma nv_diag_suppress 177\n"), 8);
  EXPECT_THAT(steps_run(), Contains("cicc compute_80"));
}

}  // namespace
}  // namespace fatwood
