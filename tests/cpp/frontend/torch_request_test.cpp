#include "frontend/torch/request.h"

#include "base/shell.h"
#include "base/text.h"
#include "frontend/skeleton.h"
#include "plan/module_name.h"

namespace fatwood {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

class TorchRequest : public Skeleton {
 protected:
  TorchRequest() { call.sources = {write("a.cpp")}; }

  void add_cuda_source() {
    caller.environment["CUDA_HOME"] = write_toolkit("cuda");
    caller.environment["TORCH_CUDA_ARCH_LIST"] = "9.0";
    call.sources.emplace_back(write("k.cu"));
  }

  [[nodiscard]] Request request() const { return make_request(call, caller); }
  [[nodiscard]] std::string line(const Arguments& words) const {
    return replace_all(join_shell_words(words), at(""), "/");
  }
  [[nodiscard]] std::string host_line() const { return line(request().sources.front().flags); }
  [[nodiscard]] std::string device_line() const { return line(request().sources.back().flags); }
  [[nodiscard]] std::string link_line() const { return line(request().link_flags); }
};

TEST_F(TorchRequest, HostCommandsAreTorchs) {
  call.cflags = {"-O3 -g", ""};
  call.ldflags = {"-lm"};
  call.include_paths = {at("mine")};
  EXPECT_THAT(request().cxx, ElementsAre("c++"));
  EXPECT_THAT(request().nvcc, IsEmpty());
  EXPECT_EQ(host_line(),
            "-DTORCH_EXTENSION_NAME=ext -DTORCH_API_INCLUDE_EXTENSION_H -I/mine -isystem /site/torch/include "
            "-isystem /site/torch/include/torch/csrc/api/include -isystem /python/include -fPIC -std=c++17 -O3 -g");
  EXPECT_EQ(link_line(), "-lm -L/site/torch/lib -lc10 -ltorch_cpu -ltorch -ltorch_python");
}

TEST_F(TorchRequest, DeviceCommandsAreTorchs) {
  add_cuda_source();
  caller.environment["CC"] = "gcc-13";
  call.cflags = {"-DHOST_ONLY"};
  call.cuda_cflags = {"-O3"};
  EXPECT_THAT(request().nvcc, ElementsAre(at("cuda/bin/nvcc")));
  EXPECT_EQ(device_line(),
            "-ccbin gcc-13 -DTORCH_EXTENSION_NAME=ext -DTORCH_API_INCLUDE_EXTENSION_H -isystem /site/torch/include "
            "-isystem /site/torch/include/torch/csrc/api/include -isystem /cuda/include -isystem /python/include "
            "-D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_BFLOAT16_CONVERSIONS__ "
            "-D__CUDA_NO_HALF2_OPERATORS__ --expt-relaxed-constexpr -gencode=arch=compute_90,code=sm_90 "
            "--compiler-options -fPIC -O3 -std=c++17");
  EXPECT_EQ(
      link_line(),
      "-L/site/torch/lib -lc10 -lc10_cuda -ltorch_cpu -ltorch_cuda -ltorch -ltorch_python -L/cuda/lib64 -lcudart");
  EXPECT_THAT(request().library_roots, testing::IsSupersetOf({at("site/torch/include"), at("cuda/include")}));
}

TEST_F(TorchRequest, AProgramHasNoModuleNameAndFindsTorchByItself) {
  call.standalone = true;
  EXPECT_EQ(request().product, Product::program);
  EXPECT_THAT(host_line(), StartsWith("-isystem"));
  EXPECT_THAT(link_line(), EndsWith("-ltorch -Wl,-rpath,/site/torch/lib"));
}

TEST_F(TorchRequest, FlagsAreShellWords) {
  call.cflags = {R"(-DA='"x y"')", R"(-DB=\"z\")"};
  call.ldflags = {"-Wl,-rpath,'$$ORIGIN'"};
  EXPECT_THAT(request().sources[0].flags, testing::IsSupersetOf({R"(-DA="x y")", R"(-DB="z")"}));
  EXPECT_EQ(request().link_flags[0], "-Wl,-rpath,$ORIGIN");
}

TEST_F(TorchRequest, AnOldTorchPassesOnItsAbiAndAnOlderOneIsRefused) {
  add_cuda_source();
  caller.torch.release = {2, 6};
  caller.torch.cxx11_abi = false;
  caller.torch.pybind11_abi = {{"PYBIND11_STDLIB", "_libstdcpp"}};
  for (const Source& source : request().sources) {
    EXPECT_THAT(source.flags,
                testing::IsSupersetOf({"-D_GLIBCXX_USE_CXX11_ABI=0", R"(-DPYBIND11_STDLIB="_libstdcpp")"}));
  }
  caller.torch.release = {1, 13};
  EXPECT_THAT([&] { return request(); }, throws_mentioning("torch 2.0 or later", "1.13"));
}

TEST_F(TorchRequest, ACommandInFlagsIsRefused) {
  call.cflags = {"`pkg-config --cflags opencv`"};
  EXPECT_THAT([&] { return request(); }, throws_mentioning("pkg-config", "subprocess"));
}

TEST_F(TorchRequest, ToolVariablesMayHoldALauncherOrAPathWithSpaces) {
  add_cuda_source();
  caller.environment["CXX"] = write("my tools/g++");
  caller.environment["PYTORCH_NVCC"] = "ccache nvcc";
  EXPECT_THAT(request().cxx, ElementsAre(at("my tools/g++")));
  EXPECT_THAT(request().nvcc, ElementsAre("ccache", "nvcc"));
}

TEST_F(TorchRequest, WithCudaOverridesTheSuffix) {
  add_cuda_source();
  call.with_cuda = false;
  EXPECT_EQ(request().sources.back().language, Language::cxx);
  call.with_cuda = true;
  call.sources.pop_back();
  caller.environment.erase("TORCH_CUDA_ARCH_LIST");
  EXPECT_THAT(link_line(), HasSubstr("-lcudart"));
}

TEST_F(TorchRequest, EditedCommonFlagsReplaceTheDefaults) {
  add_cuda_source();
  caller.torch.common_nvcc_flags = {{"--mine"}};
  EXPECT_THAT(device_line(), testing::AllOf(HasSubstr("--mine"), Not(HasSubstr("NO_HALF"))));
}

TEST_F(TorchRequest, APinnedStandardStaysIfTorchAcceptsIt) {
  add_cuda_source();
  call.cuda_cflags = {"-std=c++17", "-O2"};
  EXPECT_THAT(device_line(), EndsWith("-fPIC -std=c++17 -O2"));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(TorchRequest, TheDefaultStandardFollowsTheRelease) {
  caller.torch.release = {2, 12};
  EXPECT_THAT(host_line(), EndsWith("-std=c++20"));
}

TEST_F(TorchRequest, ARefusedStandardIsReplacedWithOneWarning) {
  write("site/torch/include/ATen/ATen.h", "#if __cplusplus < 202002L\n");
  add_cuda_source();
  call.cflags = {"-std=gnu++17", "-DNOTE=c++17"};
  call.cuda_cflags = {"-std=c++17", "-Xcompiler -O2,-std=c++17", "--std c++17"};
  const Request made = request();
  EXPECT_THAT(line(made.sources[0].flags), EndsWith("-std=c++20 -std=gnu++20 -DNOTE=c++17"));
  EXPECT_THAT(line(made.sources[1].flags), EndsWith("-std=c++20 -Xcompiler -O2,-std=c++20 --std c++20"));
  EXPECT_THAT(warnings, SizeIs(1));
}

TEST_F(TorchRequest, CondaKeepsTorchsHeadersInThePrefix) {
  fs::remove_all(at("site/torch/include/pybind11"));
  write("python/include/torch/csrc/api/include/torch/all.h");
  EXPECT_THAT(host_line(), HasSubstr("-isystem /python/include/torch/csrc/api/include"));
}

TEST_F(TorchRequest, InlineSourcesGainHeadersAndBindings) {
  add_cuda_source();
  call.sources.clear();
  call.inline_sources = {.cpp = {"\xEF\xBB\xBFint f();"}, .cuda = {"a", "b"}, .functions = {{{"f", "say \"hi\"\n"}}}};
  const Request made = request();
  ASSERT_THAT(made.generated, SizeIs(2));
  EXPECT_EQ(made.generated[0].text,
            "#include <torch/extension.h>\nint f();\nPYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {\n"
            "m.def(\"f\", torch::wrap_pybind_function(f), \"say \\\"hi\\\"\\012\");\n}");
  EXPECT_EQ(made.generated[1].text, "#include <torch/types.h>\n#include <cuda.h>\n#include <cuda_runtime.h>\na\nb");
  EXPECT_EQ(made.sources[1].path, at("out/cuda.cu"));
  EXPECT_EQ(made.sources[1].language, Language::cuda);
}

TEST_F(TorchRequest, RenamingChangesOnlyOurDefinition) {
  call.cflags = {"-DTORCH_EXTENSION_NAME=theirs"};
  Request made = request();
  rename_module(made, "ext_v1");
  EXPECT_EQ(made.sources[0].flags.front(), "-DTORCH_EXTENSION_NAME=ext_v1");
  EXPECT_THAT(made.sources[0].flags, Contains("-DTORCH_EXTENSION_NAME=theirs"));
}

TEST_F(TorchRequest, BadNamesAndSourcesAreNamed) {
  call.sources = {at("gone.cpp")};
  EXPECT_THAT([&] { return request(); }, throws_mentioning(at("gone.cpp")));
  call.name = "../up";
  EXPECT_THAT([&] { return request(); }, throws_mentioning("../up"));
}

}  // namespace
}  // namespace fatwood
