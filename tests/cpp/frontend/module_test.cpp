#include "frontend/direct/module.h"

#include "base/shell.h"
#include "frontend/skeleton.h"
#include "sdk/mismatches.h"
#include "toolchain/hints.h"
#include "toolchain/link/device_link.h"

namespace fatwood {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Modules : public Skeleton {
 protected:
  Modules() {
    caller.torch.release = {2, 11};
    caller.environment["CUDA_HOME"] = write_toolkit("cuda");
    caller.environment["TORCH_CUDA_ARCH_LIST"] = "8.6";
    set_toolkit_release(12090);
    module = {.name = "op", .sources = {write("op.cpp"), write("op.cu")}, .directory = folder.path()};
  }

  void set_toolkit_release(int number) const {
    write("cuda/include/cuda_runtime_api.h", "#define CUDART_VERSION " + std::to_string(number));
  }

  [[nodiscard]] std::string host() const { return join_shell_words(make_request(module, caller).sources[0].flags); }
  [[nodiscard]] std::string device() const { return join_shell_words(make_request(module, caller).sources[1].flags); }
  [[nodiscard]] std::string link() const { return join_shell_words(make_request(module, caller).link_flags); }

  ModuleDescription module;
};

TEST_F(Modules, TorchComesOnlyOnRequestAndTheLimitedApiLeavesItsPythonPartOut) {
  EXPECT_THAT(host() + link(), AllOf(Not(HasSubstr("torch")), HasSubstr(at("python/include")), HasSubstr("-lcudart")));
  module.with_torch = true;
  EXPECT_THAT(device() + link(), AllOf(HasSubstr("-DTORCH_EXTENSION_NAME=op"), HasSubstr("-ltorch_python")));
  module.limited_api = "3.10";
  EXPECT_THAT(host(), HasSubstr("-DPy_LIMITED_API=0x030A0000"));
  EXPECT_THAT(link(), AllOf(HasSubstr("-ltorch_cuda"), Not(HasSubstr("-ltorch_python"))));
  module.limited_api = "0x03090000";
  EXPECT_THAT([&] { return host(); }, throws_mentioning("limited_api", "\"3.9\""));
}

TEST_F(Modules, FlashInfersVariablesCountOnlyForItsModules) {
  caller.environment.insert({{"FLASHINFER_CUDA_ARCH_LIST", "8.0 9.0 10.0f 12.0"},
                             {"FLASHINFER_EXTRA_LDFLAGS", "'-L/a b' -lfrom_variable"},
                             {"FLASHINFER_EXTRA_CFLAGS", "-DHOST"},
                             {"FLASHINFER_EXTRA_CUDAFLAGS", "-DDEVICE"},
                             {"FLASHINFER_NVCC", "my-nvcc"}});
  module.ldflags = {"-lown"};
  EXPECT_THAT(device() + link(),
              AllOf(HasSubstr("sm_86"), Not(HasSubstr("from_variable")), Not(HasSubstr("-DDEVICE"))));
  module.flashinfer = true;
  EXPECT_THAT(device(), AllOf(HasSubstr("sm_80 "), HasSubstr("sm_90a"), HasSubstr("sm_100f"), HasSubstr("sm_120f"),
                              HasSubstr("-DDEVICE"), Not(HasSubstr("sm_86"))));
  EXPECT_THAT(host(), HasSubstr("-DHOST"));
  EXPECT_THAT(link(), AllOf(HasSubstr("'-L/a b' -lfrom_variable -lown"), HasSubstr("stubs -lcuda")));
  EXPECT_EQ(make_request(module, caller).nvcc, Arguments{"my-nvcc"});
  module.cuda_cflags = {"-gencode=arch=compute_89,code=sm_89"};
  EXPECT_THAT(device(), AllOf(HasSubstr("sm_89"), Not(HasSubstr("sm_90a"))));
}

TEST_F(Modules, NvccGetsItsHostCompilerAndTheStubOptionThatItKnows) {
  caller.environment["CC"] = "g++-12";
  EXPECT_THAT(device(), AllOf(HasSubstr("-ccbin g++-12"), HasSubstr("-static-global-template-stub=false")));
  module.architectures = {"sm_80,sm_90a"};
  EXPECT_THAT(device(), AllOf(HasSubstr("sm_80"), HasSubstr("sm_90a"), Not(HasSubstr("sm_86"))));
  set_toolkit_release(12060);
  module.cuda_cflags = {"-O1 --std c++20"};
  EXPECT_THAT(device(), AllOf(Not(HasSubstr("template-stub")), Not(HasSubstr("-O3")), Not(HasSubstr("c++17"))));
}

TEST_F(Modules, TheDeviceLinkGetsTheArchitecturesAndTheArchives) {
  EXPECT_FALSE(needs_device_link(make_request(module, caller)));
  module.device_link = true;
  module.cuda_cflags = {"-gencode arch=compute_90,code=lto_90 -Xcompiler -G -DX"};
  module.ldflags = {"-Llib -ldevice"};
  write("lib/libdevice.a");
  const Request request = make_request(module, caller);
  ASSERT_TRUE(needs_device_link(request));
  EXPECT_THAT(
      device_link_command(request, {"op.o"}, "out.o"),
      testing::ElementsAre(at("cuda/bin/nvcc"), "-dlink", "--compiler-options=-fPIC", "-dlto",
                           "-gencode=arch=compute_90,code=sm_90", "op.o", at("lib/libdevice.a"), "-o", "out.o"));
}

TEST_F(Modules, AFilesMistakesAreNamedWithTheirLine) {
  const auto reading = [&](std::string_view text) {
    return [file = write("module.toml", text)] { return read_module_file(file); };
  };
  EXPECT_THAT(reading("name = 'a'\nsource = ['a.cu']\n"), throws_mentioning("line 2", "source", "is no key"));
  EXPECT_THAT(reading("name = 'a'\n"), throws_mentioning("sources"));
  EXPECT_THAT(reading("name = 'a'\nsources = ['a.cu']\nlimited_api = 3.10\n"),
              throws_mentioning("line 3", "limited_api"));
}

TEST_F(Modules, AnotherMajorVersionOfCudaIsMentionedWhereItsHeadersFail) {
  module.with_torch = true;
  const auto failing_in = [&](const std::string& file) {
    const Error error(ErrorKind::build_failed, at(file) + ":1: error: no");
    return [error, this] { throw_if_cuda_majors_differ(error, make_request(module, caller), caller.torch); };
  };
  EXPECT_THAT(failing_in("site/torch/include/c10/a.h"),
              throws_mentioning("error: no\nhint: ", "CUDA 13.0", "CUDA 12.9"));
  EXPECT_NO_THROW(failing_in("op.cu")());
  set_toolkit_release(13020);
  EXPECT_NO_THROW(failing_in("site/torch/include/c10/a.h")());
}

TEST_F(Modules, AnOlderLibstdcxxInPythonIsAMismatch) {
  const std::string old = write("conda/libstdc++.so.6", "GLIBCXX_3.4.29;GLIBCXX_3.4.9;");
  const std::string recent = write("gcc/libstdc++.so.6", "GLIBCXX_3.4.9;GLIBCXX_3.4.32;");
  EXPECT_THAT(libstdcxx_mismatch(recent, old),
              AllOf(HasSubstr("3.4.29"), HasSubstr("3.4.32"), HasSubstr("conda install")));
  EXPECT_EQ(libstdcxx_mismatch(old, recent), "");
}

TEST(Hints, EachKnownMessageHasItsFixAndOthersHaveNone) {
  EXPECT_THAT(hint_for("#error -- unsupported GNU version! gcc versions later than 13 are not"),
              HasSubstr("CC=g++-13"));
  EXPECT_THAT(hint_for("unsupported clang version! clang version must be less than 19 and"),
              HasSubstr("CC=clang++-18"));
  EXPECT_THAT(hint_for("fatal : Unsupported .version 9.0; current version is '8.8'"), HasSubstr("different releases"));
  EXPECT_THAT(hint_for("libcudart.so.12: cannot open shared object file"), HasSubstr("major version"));
  EXPECT_THAT(hint_for("libstdc++.so.6: version `GLIBCXX_3.4.32' not found"), HasSubstr("conda install"));
  EXPECT_EQ(hint_for("a.cpp:1: error: GLIBCXX_3.4 is odd\nld: libfoo not found"), "");
}

}  // namespace
}  // namespace fatwood
