#include <fmt/format.h>

#include "engine/chores.h"
#include "engine/with_nvcc.h"

namespace fatwood {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// The usual code names all of these members but `rare`.
constexpr std::string_view small_torch = R"(#pragma once
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
#define TORCH_STEP 2
namespace at {
namespace { const int first_size = 10; }
struct Packed { char a; int b; };
class TensorBase {
 public:
  long size(int dimension) const { return first_size + dimension; }
  long numel() const { return 7; }
  long dim() const { return sizeof(Packed); }
  [[deprecated("use numel")]] long ndimension() const { return 1; }
  long rare() const { return 50; }
};
struct Tensor : TensorBase {};
inline int started = 0;
static const int starter = ++started;
}
namespace torch { using at::Tensor; }
)";

class UsualSlice : public Project {
 protected:
  UsualSlice() {
    write("lib/torch.h", small_torch);
    add_source("main.cpp", "", {"-std=c++17", "-Winvalid-pch"});
  }

  int answer_of(std::string_view expression, std::string_view before = "") {
    write("main.cpp",
          fmt::format("{}#include <torch.h>\nint main() {{ torch::Tensor x; return {}; }}\n", before, expression));
    return answer();
  }
};

TEST_F(UsualSlice, IsPrecompiledByTheSecondBuildAndServesAllThatNeedNoMore) {
  EXPECT_EQ(answer_of("x.size(1)"), 11);
  EXPECT_THAT(steps_run(), ElementsAre("compile"));
  EXPECT_EQ(answer_of("x.numel() * TORCH_STEP"), 14);
  EXPECT_THAT(steps_run(), ElementsAre("compile", "precompile"));
  EXPECT_EQ(answer_of("x.dim() + 1 + (false ? 1 / 0 : 0)", "// Moved.\n#define numel 0 0\n#undef numel\n"), 9);
  EXPECT_THAT(steps_run(), ElementsAre("compile rest"));
  EXPECT_EQ(result.warnings, "");

  EXPECT_EQ(answer_of("x.rare()"), 50);
  EXPECT_THAT(steps_run(), ElementsAre("compile"));
  EXPECT_EQ(answer_of("x.dim()", "#pragma pack(1)\n"), 5);
  EXPECT_THAT(steps_run(), ElementsAre("compile"));
}

TEST_F(UsualSlice, IsPrecompiledAfterABuildThatSucceedsIfTheCallerTakesChores) {
  options.chores = std::make_shared<Chores>();
  EXPECT_EQ(answer_of("1"), 1);
  write("main.cpp", "#include <torch.h>\nint missing();\nint main() { return missing(); }\n");
  EXPECT_TRUE(fails_with("missing"));
  EXPECT_TRUE(options.chores->empty());

  EXPECT_EQ(answer_of("2"), 2);
  EXPECT_THAT(calls(), Not(HasSubstr("c++-header")));
  EXPECT_THAT(options.chores->run(), ElementsAre());
  EXPECT_EQ(answer_of("x.numel()"), 7);
  EXPECT_THAT(steps_run(), ElementsAre("compile rest"));
}

TEST_F(UsualSlice, AChoreStopsIfItIsUnwantedAndOutlastsItsBuildDirectory) {
  options.chores = std::make_shared<Chores>();
  EXPECT_EQ(answer_of("1"), 1);
  EXPECT_EQ(answer_of("2"), 2);
  write("hook", "sleep 600");
  EXPECT_THAT(options.chores->run([] { return true; }), ElementsAre());

  write("hook", "");
  request.sources[0].path = path("temporary/main.cpp");
  request.working_directory = path("temporary");
  write("temporary/main.cpp", "#include <torch.h>\nint main() { return 3; }\n");
  EXPECT_EQ(answer(), 3);
  fs::remove_all(path("temporary"));
  EXPECT_THAT(options.chores->run(), ElementsAre());
  make_folders(path("temporary"));
  request.sources[0].path = path("main.cpp");
  request.working_directory = folder.path();
  EXPECT_EQ(answer_of("x.numel()"), 7);
  EXPECT_THAT(steps_run(), ElementsAre("compile rest"));
}

TEST_F(UsualSlice, AChoreBringsNoStoreBackThatIsRemovedMeanwhile) {
  options.chores = std::make_shared<Chores>();
  EXPECT_EQ(answer_of("1"), 1);
  EXPECT_EQ(answer_of("2"), 2);
  write("hook", "rm -r \"$cd_/store\"");
  EXPECT_THAT(options.chores->run(), ElementsAre());
  EXPECT_FALSE(fs::exists(path("store")));
}

TEST_F(UsualSlice, LeavesMessagesAsTheyAre) {
  EXPECT_EQ(answer_of("1"), 1);
  EXPECT_EQ(answer_of("2"), 2);
  EXPECT_EQ(answer_of("x.ndimension() + 1"), 2);
  EXPECT_THAT(steps_run(), Contains("compile rest"));
  const std::string warnings = result.warnings;
  options.slice = false;
  EXPECT_EQ(answer(), 2);
  EXPECT_THAT(warnings, HasSubstr("use numel"));
  EXPECT_EQ(warnings, result.warnings);
}

TEST_F(UsualSlice, ShowsAMistakeWithoutWaitingForItsHeader) {
  EXPECT_EQ(answer_of("1"), 1);
  write("hook", "case \" $* \" in *' c++-header '*) sleep 600 ;; esac");
  write("main.cpp", "#include <torch.h>\nint main() { return torch::Tensor().size(); }\n");
  EXPECT_TRUE(fails_with("no matching function"));
}

TEST_F(UsualSlice, SurvivesDamageToItsHeader) {
  EXPECT_EQ(answer_of("1"), 1);
  EXPECT_EQ(answer_of("2"), 2);
  for (const auto& blob : fs::directory_iterator(path("store/v1/blobs"))) {
    if (read_start(blob.path(), 4) == "gpch") write_file_atomically(blob.path(), read_start(blob.path(), 4096));
  }
  EXPECT_EQ(answer_of("x.numel()"), 7);
  EXPECT_THAT(steps_run(), ElementsAre("compile", "precompile"));
}

TEST_F(UsualSlice, LinksACoreThatIsCompiledOnce) {
  write("lib/pybind11/core.h", fmt::format(R"(namespace pybind11 {{
inline int count(int step) {{ static int sum = 0; for (int i = 0; i < step; ++i) sum += 1; return sum; }}
inline int get_internals(int step) {{ return step > 100 ? count(step / 2) + count(step / 2) : count(step); }}
inline int peek() {{ return count(0); }}
}}
inline const char* filler() {{ return "{:{}}"; }}
)",
                                           "", 1 << 20));
  const auto answer_with = [&](int step) {
    write("main.cpp", fmt::format("#include <pybind11/core.h>\nint main() {{ pybind11::get_internals({}); "
                                  "return pybind11::peek(); }}\n",
                                  step));
    return answer();
  };
  EXPECT_EQ(answer_with(3), 3);
  EXPECT_THAT(steps_run(), ElementsAre("compile", "compile core of pybind11"));
  EXPECT_EQ(answer_with(4), 4);
  EXPECT_THAT(steps_run(), ElementsAre("compile"));
  EXPECT_EQ(mode(), "sliced");

  write("common.h", "#include <pybind11/core.h>\nstruct A {};\nint operator<<(A, int x) { return x; }\n");
  write("main.cpp", "#include \"common.h\"\nint main() { return pybind11::get_internals(A() << 5); }\n");
  EXPECT_EQ(answer(), 5);
  EXPECT_NE(mode(), "plain");
}

using UsualCudaSlice = WithNvcc;

TEST_F(UsualCudaSlice, LinksTorchsCoreOnlyWhereItIsCalled) {
  write("lib/torch/variable.h", fmt::format(R"(namespace torch::autograd {{
inline int make_variable(int data, bool grad = false, bool change = true) {{
  static int calls = 0; if (grad || !change) return 0; return data + 10 * ++calls;
}}
}}
inline const char* filler() {{ return "{:{}}"; }}
)",
                                            "", 1 << 20));
  add_source("k.cu", "", {"-arch=sm_80"});
  add_source("other.cpp", "#include <torch/variable.h>\nint other() { return torch::autograd::make_variable(0); }\n");
  const auto answer_with = [&](std::string_view device, std::string_view host) {
    write("k.cu", fmt::format("#include <torch/variable.h>\n__global__ void k(int* x) {{ *x = {}; }}\nint other();\n"
                              "int main() {{ other(); return {}; }}\n",
                              device, host));
    return answer();
  };
  EXPECT_EQ(answer_with("1", "5"), 5);
  EXPECT_THAT(steps_run(), Not(Contains("compile core of torch")));
  EXPECT_EQ(answer_with("1", "torch::autograd::make_variable(1)"), 21);
  EXPECT_THAT(steps_run(), Contains("compile core of torch"));
  EXPECT_EQ(answer_with("2", "torch::autograd::make_variable(1)"), 21);
  EXPECT_THAT(steps_run(), Contains("lean cicc compute_80"));
  EXPECT_EQ(answer_with("2", "torch::autograd::make_variable(2)"), 22);
  EXPECT_THAT(steps_run(), Not(Contains("compile core of torch")));
  EXPECT_EQ(mode(), "sliced");
}

TEST_F(UsualCudaSlice, GoesThroughCudafeOnce) {
  write("lib/torch.h", small_torch);
  add_source("k.cu", "", {"-arch=sm_80"});
  const auto answer_of = [&](std::string_view expression) {
    write("k.cu",
          fmt::format("#include <stdio.h>\n#include <torch.h>\nnamespace {{ __global__ void spin(float* x) {{ *x "
                      "= __shfl_down_sync(~0u, *x, 1); }} }}\n"
                      "int main(int count, char**) {{ torch::Tensor x; if (count > 1) spin<<<1, 1>>>(nullptr);\n"
                      "if (count > 2) printf(\"%d\", __LINE__); return {}; }}\n",
                      expression));
    return answer();
  };
  EXPECT_EQ(answer_of("x.size(1)"), 11);
  EXPECT_THAT(steps_run(), Contains("cudafe++ opening"));
  EXPECT_EQ(answer_of("x.dim()"), 8);
  options.verify = true;
  EXPECT_EQ(answer_of("x.numel()"), 7);
  EXPECT_EQ(result.units[0].verdict, "same");
  EXPECT_THAT(steps_run(), Not(Contains("cudafe++ opening")));
  EXPECT_THAT(steps_run(), Contains("compile rest"));
  options.verify = false;
  EXPECT_EQ(answer_of("x.rare()"), 50);
  EXPECT_THAT(steps_run(), Contains("compile"));
}

}  // namespace
}  // namespace fatwood
