#include "toolchain/nvcc/nvcc.h"

#include <gmock/gmock.h>

#include <random>

#include "base/text.h"
#include "toolchain/describe.h"

namespace fatwood {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The shape of nvcc 13.0's listing for one architecture, without the options that the split does not look at.
std::string usual_listing() {
  const std::string text = R"(#$ CICC_PATH=/cuda 13/nvvm/bin
#$ gcc -E -x c++ -I"/a\$b" -D "X=\"y\"" "SOURCE" -o "@/unit.cpp4.ii"
#$ cudafe++ --orig_src_file_name "SOURCE" --gen_c_file_name "@/unit.cudafe1.cpp" --stub_file_name "unit.stub.c" --gen_module_id_file --module_id_file_name "@/unit.module_id" "@/unit.cpp4.ii"
#$ gcc -D__CUDA_ARCH__=900 -E -x c++ "SOURCE" -o "@/unit.cpp1.ii"
#$ "$CICC_PATH/cicc" -arch compute_90 --include_file_name "unit.fatbin.c" --module_id_file_name "@/unit.module_id" --gen_c_file_name "@/unit.c" --stub_file_name "@/unit.stub.c" --gen_device_file_name "@/unit.gpu" "@/unit.cpp1.ii" -o "@/unit.ptx"
#$ ptxas -arch=sm_90 "@/unit.ptx" -o "@/unit.cubin" > /tmp/x_stdout 2>/tmp/x_stderr
#$ fatbinary --create="@/unit.fatbin" "--image3=kind=elf,sm=90,file=@/unit.cubin" --embedded-fatbin="@/unit.fatbin.c"
#$ gcc -c -x c++ -fPIC "@/unit.cudafe1.cpp" -o "@/unit.o"
)";
  return replace_all(replace_all(text, "@", scratch_mark), "SOURCE", listed_source);
}

UnitPlan plan_for(std::string_view listing, const fs::path& source = "/src/k.cu") {
  return split_nvcc(parse_nvcc_listing(listing), source, "_id");
}

TEST(SplitNvcc, CiccRunsBesideCudafeAndTheHostCompileBesidePtxas) {
  const UnitPlan plan = plan_for(usual_listing());
  ASSERT_EQ(plan.why_plain, "");
  EXPECT_THAT(plan.views[0].flags, ElementsAre("-x", "c++", "-I/a$b", "-D", "X=\"y\""));
  std::vector<std::string> names;
  std::ranges::transform(plan.steps, std::back_inserter(names), &Step::name);
  EXPECT_THAT(names, ElementsAre("cudafe++", "cicc compute_90", "ptxas sm_90", "fatbinary", "embed", "compile"));
  EXPECT_THAT(prerequisites(plan.steps),
              ElementsAre(IsEmpty(), IsEmpty(), ElementsAre(1), ElementsAre(2), ElementsAre(3), ElementsAre(0, 1)));
  EXPECT_EQ(plan.given_files.at("unit.module_id"), "_id");
  EXPECT_THAT(describe(plan), AllOf(HasSubstr("'/cuda 13/nvvm/bin/cicc'"), HasSubstr("--orig_src_file_name /src/k.cu"),
                                    Not(HasSubstr("--gen_module_id_file"))));
}

TEST(SplitNvcc, AStepMeansTheSameWhereverTheSourceIs) {
  EXPECT_EQ(plan_for(usual_listing(), "/a/k.cu").steps[0].portable_arguments,
            plan_for(usual_listing(), "/b/k.cu").steps[0].portable_arguments);
}

TEST(SplitNvcc, WhatIsNotUnderstoodIsAnObstacle) {
  const auto why_plain = [](std::string_view from, std::string_view to) {
    return plan_for(replace_all(usual_listing(), from, to)).why_plain;
  };
  EXPECT_THAT(why_plain("#$ ptxas", "#$ tileiras"), HasSubstr("it runs tileiras"));
  EXPECT_THAT(why_plain("-arch=sm_90", "-arch=sm_90 --extra " + in_scratch("new")), HasSubstr("nothing makes new"));
  EXPECT_THAT(why_plain("--module_id_file_name", "--renamed"), HasSubstr("lacks --module_id_file_name"));
  EXPECT_THAT(why_plain("X=", "X=$USER"), HasSubstr("needs a shell"));
  EXPECT_THAT(why_plain("-fPIC", "-flto"), HasSubstr("-flto"));
}

TEST(SplitNvcc, AMangledListingGivesAnObstacleOrAWholePlan) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (int round = 0; round < 500; ++round) {
    std::string listing = usual_listing();
    listing.erase(random() % listing.size(), random() % 60);
    listing[random() % listing.size()] = "\"'\\$\n ="[random() % 7];
    const UnitPlan plan = plan_for(listing);
    EXPECT_TRUE(!plan.why_plain.empty() || plan.objects.size() == 2) << listing;
  }
}

TEST(SplitNvcc, NamesakesGetDistinctModuleIdsThatSurviveAMove) {
  const Request here{.name = "a", .sources = {{"/x/1/k.cu"}, {"/x/2/k.cu"}}};
  const Request moved{.name = "a", .sources = {{"/y/1/k.cu"}, {"/y/2/k.cu"}}};
  EXPECT_NE(module_id(here, 0), module_id(here, 1));
  EXPECT_EQ(module_id(here, 1), module_id(moved, 1));
}

}  // namespace
}  // namespace fatwood
