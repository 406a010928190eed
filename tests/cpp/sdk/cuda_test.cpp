#include "frontend/skeleton.h"
#include "sdk/cuda/architectures.h"
#include "sdk/cuda/toolkit.h"
#include "sdk/linking.h"

namespace fatwood {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class FindingCuda : public Skeleton {
 protected:
  [[nodiscard]] CudaToolkit find() const {
    return find_cuda_toolkit(caller.torch, caller.environment, true, at("system"));
  }
};

TEST_F(FindingCuda, EachPlaceBeatsThoseAfterIt) {
  const auto expect_found = [&](const std::string& home) { EXPECT_EQ(find().home, home); };
  expect_found(caller.environment["CONDA_PREFIX"] = write_toolkit("conda"));
  expect_found(write_toolkit("site/nvidia/cu13"));
  expect_found(write_toolkit("system"));
  caller.environment["PATH"] = write_toolkit("path") + "/bin";
  expect_found(at("path"));
  expect_found(caller.environment["CUDA_PATH"] = write_toolkit("cuda_path"));
  expect_found(caller.environment["CUDA_HOME"] = write_toolkit("cuda_home"));
  expect_found(caller.torch.cuda_home.emplace(write_toolkit("edited")));
}

TEST_F(FindingCuda, ALinkOnPathLeadsToItsToolkit) {
  make_folders(at("bin"));
  fs::create_symlink(write_toolkit("real") + "/bin/nvcc", at("bin/nvcc"));
  EXPECT_TRUE(fs::equivalent(find().home, at("real")));
}

TEST_F(FindingCuda, TorchsGuessGivesWayIfItHasNoCompiler) {
  write("system/include/cuda_runtime.h");
  caller.torch.cuda_home = at("system");
  const std::string wheels = write_toolkit("site/nvidia/cu13");
  EXPECT_EQ(find().home, wheels);
}

TEST_F(FindingCuda, CondaKeepsTheToolkitUnderTargets) {
  caller.environment["CONDA_PREFIX"] = at("conda");
  write("conda/bin/nvcc");
  const fs::path headers = CudaToolkit::at(at("conda")).target_headers();
  write((headers / "cuda_runtime.h").native());
  write((headers.parent_path() / "lib/libcudart.so").native());
  EXPECT_EQ(find().headers, headers);
  EXPECT_EQ(find().libraries, headers.parent_path() / "lib");
}

TEST_F(FindingCuda, WheelsAreLinkedByTheirVersionedNames) {
  for (const char* name : {"libcudart.so.13.0.96", "libcudart.so.13", "libcublas.so.13", "libcufft.so.12"}) {
    write(std::string("wheel/lib/") + name);
  }
  write("mine/libcufft.so");
  Arguments flags = {"-lcublas", "-L", "mine", "-lcufft", "-lm", "-lcudart"};
  EXPECT_TRUE(use_versioned_libraries(flags, CudaToolkit::at(at("wheel")).libraries, at("")));
  EXPECT_THAT(flags, ElementsAre("-l:libcublas.so.13", "-L", "mine", "-lcufft", "-lm", "-l:libcudart.so.13"));
}

TEST_F(FindingCuda, AFailureSaysWhereItLooked) {
  EXPECT_THAT([&] { return find(); },
              throws_mentioning<NoToolkit>("CUDA_HOME environment variable is not set", at("bin"),
                                           at("system/bin/nvcc"), at("site/nvidia/cu13/bin/nvcc")));
}

TEST_F(FindingCuda, AWrongHomeIsNotPassedOver) {
  write_toolkit("system");
  caller.environment["CUDA_HOME"] = at("typo");
  EXPECT_THAT([&] { return find(); }, throws_mentioning<NoToolkit>("CUDA_HOME", at("typo/bin/nvcc")));
}

TEST_F(FindingCuda, ATorchWithoutCudaIsNamed) {
  caller.torch.cuda_version.clear();
  EXPECT_THAT([&] { return find(); }, throws_mentioning<NoToolkit>("without CUDA"));
}

class Architectures : public Skeleton {
 protected:
  [[nodiscard]] Arguments flags_for(const std::string& list, const Arguments& own = {}) const {
    return architecture_flags(own, {{"TORCH_CUDA_ARCH_LIST", list}}, caller.visible_gpus);
  }
};

TEST_F(Architectures, ListsTakeSuffixesPtxAndNames) {
  EXPECT_THAT(flags_for("9.0a;10.0f  Turing 7.5;"),
              ElementsAre("-gencode=arch=compute_100f,code=sm_100f", "-gencode=arch=compute_75,code=compute_75",
                          "-gencode=arch=compute_75,code=sm_75", "-gencode=arch=compute_90a,code=sm_90a"));
  EXPECT_THAT(flags_for("Ampere+Tegra"), ElementsAre("-gencode=arch=compute_87,code=sm_87"));
}

TEST_F(Architectures, AMalformedItemIsNamed) {
  for (const char* item : {"90", "sm_90", "9.0b", "9.00", "+PTX", "8.0,9.0"}) {
    EXPECT_THAT([&] { return flags_for(item); }, throws_mentioning(std::string("Unknown CUDA arch (") + item + ")"));
  }
}

TEST_F(Architectures, VisibleGpusGetPtxForTheNewest) {
  gpus = {{10, 0}, {9, 0}, {9, 0}};
  EXPECT_THAT(flags_for("native"),
              ElementsAre("-gencode=arch=compute_100,code=compute_100", "-gencode=arch=compute_100,code=sm_100",
                          "-gencode=arch=compute_90,code=sm_90"));
}

TEST_F(Architectures, OnlyARealArchitectureFlagWins) {
  EXPECT_THAT(flags_for("9.0", {"-gencode", "arch=compute_80,code=sm_80"}), IsEmpty());
  EXPECT_THAT(flags_for("", {"-arch=sm_80"}), IsEmpty());
  EXPECT_THAT(flags_for("9.0", {"-Xcompiler=-march=native", "-I/research"}), SizeIs(1));
}

TEST_F(Architectures, WithNothingToGoByTheVariableIsNamed) {
  EXPECT_THAT([&] { return flags_for(""); }, throws_mentioning<NoArchitecture>("TORCH_CUDA_ARCH_LIST"));
}

TEST_F(Architectures, ARefusalByNvccListsWhatItSupports) {
  const Request request{.nvcc = {write("nvcc", "#!/bin/sh\necho compute_100; echo compute_75\n")},
                        .environment = {{"TORCH_CUDA_ARCH_LIST", "7.5 6.1"}}};
  EXPECT_THAT([&] { throw_if_architecture_refused("nvcc fatal : Unsupported gpu architecture 'compute_61'", request); },
              throws_mentioning("(6.1)", "7.5 10.0"));
}

}  // namespace
}  // namespace fatwood
