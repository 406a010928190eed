#include "base/shell.h"
#include "base/text.h"
#include "driver/kernel_repo/package.h"
#include "frontend/kernel_repo/backend.h"
#include "frontend/repo.h"

namespace fatwood::kernels {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

std::string chosen_targets(std::string_view declared, std::string_view wanted, Release toolkit = {13, 0}) {
  const auto parse = [](std::string_view list) {
    CudaTargets targets;
    for (const std::string_view item : split(list, ' ')) targets.push_back(CudaTarget::parse(item).value());
    return targets;
  };
  Arguments texts;
  for (const CudaTarget& target :
       choose_targets(parse(declared), wanted.empty() ? published_targets(toolkit) : parse(wanted), toolkit)) {
    texts.push_back(target.text());
  }
  return join_shell_words(texts);
}

TEST(Capabilities, EachGpuGetsTheNearestEntryThatRunsOnIt) {
  EXPECT_EQ(chosen_targets("8.0 8.6 9.0", "8.9"), "8.6");
  EXPECT_EQ(chosen_targets("8.0+PTX 10.0", "9.0"), "8.0+PTX");
  EXPECT_EQ(chosen_targets("9.0 9.0a", "9.0"), "9.0a");
  EXPECT_EQ(chosen_targets("10.0 10.0a", "10.3"), "10.0");
  EXPECT_EQ(chosen_targets("9.0 12.0f", "12.1"), "12.0f");
}

TEST(Capabilities, EntriesThatTheToolkitLacksVanish) {
  EXPECT_EQ(chosen_targets("7.0 7.2 8.0 9.0a 10.0 10.1 11.8 12.0", ""), "8.0 9.0a 10.0 12.0");
  EXPECT_EQ(chosen_targets("7.0 9.0 10.0 12.0", "", {12, 6}), "7.0 9.0");
  EXPECT_EQ(chosen_targets("10.0a", "9.0", {12, 6}), "");
}

TEST(Capabilities, ATableForOtherGpusIsStillBuilt) {
  EXPECT_EQ(chosen_targets("12.0 10.0a", "9.0"), "10.0a");
  EXPECT_THAT(choose_rocm_targets({"gfx940", "gfx942", "gfx950"}, {}), ElementsAre("gfx942", "gfx950"));
  EXPECT_THAT(choose_rocm_targets({"gfx942"}, {"gfx90a"}), ElementsAre("gfx942"));
}

TEST_F(Repo, GetsTheDefinesOfTorchsTargetAndGnusDialect) {
  write("site/torch/share/cmake/Caffe2/Caffe2Targets.cmake", R"cmake(set_target_properties(unlinked PROPERTIES
  INTERFACE_COMPILE_DEFINITIONS "UNLINKED"
)
set_target_properties(torch_cpu PROPERTIES
  INTERFACE_COMPILE_DEFINITIONS "ONE;TWO=2;\$<TARGET_PROPERTY:a,b>"
))cmake");
  const auto sources = plan("[kernel.one]\nbackend = \"cuda\"\nsrc = [\"a.cu\"]").request.sources;
  EXPECT_THAT(sources.at(0).flags, IsSupersetOf({"-DONE", "-DTWO=2", "-std=gnu++17"}));
  EXPECT_THAT(sources.at(1).flags, IsSupersetOf({"-DONE", "-DTWO=2", "-std=c++17"}));
  EXPECT_THAT(join_shell_words(sources[0].flags), Not(testing::ContainsRegex("UNLINKED|TARGET_PROPERTY")));
}

TEST_F(Repo, NoListedFileIsPassedOverInSilence) {
  const auto listing = [&](const std::string& file) {
    write("repo/" + file);
    return plan("[kernel.one]\nbackend = \"cpu\"\nsrc = [\"" + file + "\"]", "cpu").request.sources;
  };
  for (const char* file : {"a.c++", "a.C", "a.S"}) EXPECT_EQ(listing(file).at(1).path.filename(), file);
  EXPECT_THAT(join_shell_words(listing("a.c").at(1).flags), testing::AllOf(HasSubstr("-x c"), Not(HasSubstr("-std="))));
  EXPECT_THAT(warnings, testing::IsEmpty());
  for (const char* file : {"a.mm", "a.o"}) EXPECT_THAT([&] { return listing(file); }, throws_mentioning(file));
  EXPECT_EQ(listing("a.CU").size(), 1);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("a.CU, which is not compiled")));
}

TEST_F(Repo, FlagsIncludesAndCapabilitiesStayInTheirTable) {
  const auto sources = plan(R"(cxx-flags = ["-DBINDING"]
[kernel.one]
backend = "cuda"
src = ["a.cu", "c.cpp"]
include = ["."]
cuda-flags = ["-DTEXT=a b", "-O1"]
cxx-flags = ["-DHOST"]
cuda-capabilities = ["9.0a"]
[kernel.two]
backend = "cuda"
src = ["b.cu"]
[kernel.three]
backend = "cpu"
src = ["absent.cpp"]
[kernel.newer]
backend = "cuda"
cuda-minver = "13.1"
src = ["absent.cu"])")
                           .request.sources;
  ASSERT_EQ(sources.size(), 4);
  const Arguments everywhere = {"-DCUDA_KERNEL", "-DUSE_CUDA=1", "-DNDEBUG", "-DPy_LIMITED_API=3"};
  for (const Source& source : sources) EXPECT_THAT(source.flags, IsSupersetOf(everywhere));
  const auto have = [&](const std::string& flag) {
    std::string names;
    for (const Source& source : sources) names += std::ranges::count(source.flags, flag) ? source.path.stem() : "";
    return names;
  };
  EXPECT_EQ(have("-DBINDING"), "bind");
  EXPECT_EQ(have("-DHOST"), "c");
  EXPECT_EQ(have("-DTEXT=a b"), "a");
  EXPECT_EQ(have("-O3"), "bindcb");
  EXPECT_EQ(have("-I" + at("repo")), "ac");
  EXPECT_EQ(have("-gencode=arch=compute_90a,code=sm_90a"), "a");
  EXPECT_EQ(have("-gencode=arch=compute_90,code=sm_90"), "b");
}

TEST_F(Repo, AFileInTwoTablesIsCompiledOnceForBoth) {
  job.for_staging = true;
  const KernelRequest planned = plan(
      "[kernel.a]\nbackend = 'cuda'\nsrc = ['a.cu']\ncuda-capabilities = ['9.0a']\ncuda-flags = ['-DA']\n"
      "[kernel.b]\nbackend = 'cuda'\nsrc = ['a.cu']\ncuda-capabilities = ['10.0+PTX']\ncuda-flags = ['-DB']\n");
  ASSERT_EQ(planned.request.sources.size(), 2);
  EXPECT_THAT(planned.request.sources[1].flags, IsSupersetOf({"-DA", "-DB"}));
  EXPECT_THAT(planned.architectures, ElementsAre("10.0", "10.0+PTX", "9.0a"));
}

TEST_F(Repo, TheStableAbiHasItsDefineAndItsVariant) {
  EXPECT_THAT(plan("stable-abi = '2.10'").request.sources[0].flags,
              Contains("-DTORCH_TARGET_VERSION=0x20a000000000000"));
  EXPECT_THAT(variant_name(read_manifest(job.repo, caller.warn), "cuda", caller.torch),
              testing::StartsWith("torch-stable-abi210-cu130-"));
  EXPECT_THAT([&] { plan("stable-abi = '2.12'"); }, throws_mentioning("torch 2.12 or newer", "this is torch 2.11"));
}

TEST_F(Repo, LibrariesAreSpelledAsTheToolkitHasThem) {
  write("cuda/lib64/libcublas.so.13");
  job.libraries = {"cublas", "-lm", "z.lib"};
  EXPECT_THAT(plan("").request.link_flags, IsSupersetOf({"-l:libcublas.so.13", "-lm", "-lz", "-Wl,--as-needed"}));
  job.for_staging = true;
  EXPECT_THAT(plan("").request.link_flags, Not(Contains(HasSubstr("rpath"))));
}

TEST_F(Repo, CutlassComesFromAVariableOrAPackageOfItsRelease) {
  const std::string table = "[kernel.a]\nbackend = 'cuda'\nsrc = ['a.cu']\ndepends = ['cutlass_3_8']\n";
  const auto install = [&](const std::string& folder, const char* minor) {
    write(folder + "/include/cutlass/cutlass.h");
    write(folder + "/include/cutlass/version.h",
          std::string("#define CUTLASS_MAJOR 3\n#define CUTLASS_MINOR ") + minor);
    return at(folder + "/include");
  };
  job.python_path = {at("old"), at("new")};
  install("old/cutlass_library/source", "5");
  EXPECT_THAT([&] { plan(table); }, throws_mentioning("needs CUTLASS 3.8", "has 3.5", "CUTLASS_SRC_DIR"));
  const std::string package = install("new/cutlass_library/source", "8");
  EXPECT_THAT(plan(table).request.sources[0].flags, Contains(package));
  const std::string checkout = install("checkout", "9");
  caller.environment["CUTLASS_SRC_DIR"] = at("checkout");
  EXPECT_THAT(plan(table).request.sources[0].flags, Contains(checkout));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("asks for CUTLASS 3.8")));
}

TEST_F(Repo, AMissingSourceIsNamed) {
  EXPECT_THAT([&] { plan("[kernel.a]\nbackend = 'cuda'\nsrc = ['a.cu',\n'gone.cuh']"); },
              throws_mentioning("line 9: kernel.a.src lists gone.cuh", at("repo/gone.cuh")));
}

TEST_F(Repo, TheBackendIsTorchsOwnIfThereIsAGpuToLoadFor) {
  const Manifest manifest = read(std::string(general_table) + "[torch]");
  EXPECT_EQ(choose_backend(manifest, job, caller), "cuda");
  gpus = {};
  EXPECT_EQ(choose_backend(manifest, job, caller), "cpu");
  job.for_staging = true;
  EXPECT_EQ(choose_backend(manifest, job, caller), "cuda");
  job.backend = "rocm";
  EXPECT_THAT([&] { return choose_backend(manifest, job, caller); },
              throws_mentioning("cannot load the backend 'rocm'"));
}

}  // namespace
}  // namespace fatwood::kernels
