// The user's mistakes are found in the slice, and read as the plain compiler words them.
#include <array>

#include "base/text.h"
#include "engine/each_compiler.h"
#include "engine/report/history.h"

namespace fatwood {
namespace {

constexpr std::string_view library_for_mistakes = R"(namespace lib {
struct Dead { explicit Dead(); };
struct Box { int contiguous() const { return 1; } int size(int) const { return 2; } };
inline int pick(int a, int j) { return a + j; }
inline int pick(const Dead&) { return 0; }
inline Box operator+(const Dead&, const Dead&) { return {}; }
template <class T> int only_small(T) { static_assert(sizeof(T) < 4, "too large"); return 0; }
inline int transpose() { return 3; }
}
inline int unused(int j, int idx) { return j + idx; }
)";

constexpr auto everyday_mistakes = std::to_array<std::string_view>({
    "int x[2] = {}; return x[idx];",
    "return lib::Box().contigous();",
    "int n = 1, m = transpose(); return n + m;",
    "return lib::pick(1, 2, 3);",
    "return lib::Box().size();",
    "lib::Box box; return box;",
    "lib::Box box; box + box; return 0;",
    "return lib::only_small(1.0);",
    "return lib::pick(1, 2)",
    "return lib::pick(1, (2);",
    "if (true) { return 1;",
    "return 0; } const float unused = 1; int more() { return 0;",
    "return 0; } int lib() { return 0;",
    "return 0; } int twice() { return 1; } int twice() { return 2;",
    "return 0; } int both(int x, int x) { return 0;",
});

// Clang and nvcc quote those from the slice.
std::string without_library_lines(std::string_view output) {
  std::string kept;
  while (!output.empty()) {
    const std::string_view line = take_line(output);
    kept += line;
    if (contains(line, "/lib/lib.h") && contains(line, ": note")) take_line(output);
  }
  return kept;
}

class Mistaken : public EachCompiler {
 protected:
  void expect_as_plain(Arguments command, const std::string& name, std::string_view body, const Arguments& flags) {
    write("lib/lib.h", library_for_mistakes);
    request.sources.clear();
    add_source(name, "#include <lib.h>\nint main() { " + std::string(body) + " }\n", flags);
    append(command, request.sources[0].flags);
    append(command, {"-c", path(name), "-o", path("plain.o")});
    const ProcessResult plain = run_process({command, folder.path(), request.environment});
    try {
      result = build(request, options);
      ADD_FAILURE() << body;
    } catch (const Error& error) {
      EXPECT_EQ(without_library_lines(error.what()),
                without_library_lines(plain.standard_output + plain.standard_error));
    }
    const UnitReport unit = read_history(Store(options.store), request.name).value().units.at(0);
    EXPECT_NE(unit.mode, Mode::plain) << body << '\n' << unit.reason << '\n' << unit.sliced_output;
  }
};

TEST_P(Mistaken, ErrorsAreThePlainCompilersAndNeedNoWholeCompile) {
  for (const std::string_view body : everyday_mistakes) expect_as_plain(request.cxx, "use.cpp", body, {"-std=c++17"});
}

INSTANTIATE_TEST_SUITE_P(Compilers, Mistaken, both_compilers());

class MistakenInCuda : public Mistaken {
 protected:
  void SetUp() override {
    const auto nvcc = find_program("nvcc", request.environment);
    if (!nvcc) return lacks("nvcc is not on PATH");
    request.nvcc = {*nvcc};
    request.library_roots = {fs::canonical(*nvcc).parent_path().parent_path()};
  }
};

TEST_F(MistakenInCuda, ErrorsOfHostAndDeviceCodeComeTogether) {
  for (const std::string_view body : {
           "return lib::Box().contigous(); } __global__ void k(int* x) { x[j] = 1;",
           "return lib::pick(1, 2, 3);",
           "return 0; } __global__ void k(int* x) { *x = lib::transpose();",
           "return 0; } __global__ void k(int* x) { __shared__ int all[99999]; all[*x] = 1; *x = all[1];",
           "return 0; }\n__global__ void k(int* x) { __shared__ int all[99999]; all[*x] = 1; *x = all[1]; int idle;",
           "} __device__ int f(int); __global__ void k(int* x) { *x = f(1); } __device__ int f(long) { return 0;",
       }) {
    expect_as_plain(request.nvcc, "use.cu", body, {"-arch=sm_80"});
  }
}

}  // namespace
}  // namespace fatwood
