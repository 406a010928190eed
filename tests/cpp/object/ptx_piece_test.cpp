#include <gmock/gmock.h>

#include <random>

#include "base/error.h"
#include "base/text.h"
#include "object/ptx_join.h"

namespace fatwood::object {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view three_kernels = R"(.version 9.0
.target sm_90
.address_size 64
.global .align 4 .u32 counter;
.global .align 1 .b8 $str$4[2] = {65};
.shared .align 4 .b8 common[8];
// own has been demoted
.extern .shared .align 128 .b8 dynamic[];
.func helper() { ret; }
.visible .entry add() {
  // demoted variable
  .shared .align 4 .b8 own[4];
  .loc 2 7 1
$L__BB5_1:
  add.u32 %r1, own, common; // counter
  mov.u64 %rd1, $str$4;
  call.uni helper, ();
  bra $L__BB5_1;
}
.visible .entry counts() { add.u32 %r1, common, dynamic; st.global.u32 [counter], %r1; }
.visible .entry points() { mov.u64 %rd1, helper; }
.file 2 "a b.cu"
)";

TEST(PtxPiece, IsTheSameWhateverTheModuleNumbers) {
  std::string renumbered(three_kernels);
  for (const auto& [from, to] :
       {std::pair{"$str$4", "$str"}, {"BB5_1", "BB0_1"}, {".loc 2", ".loc 1"}, {".file 2", ".file 1"}}) {
    renumbered = replace_all(renumbered, from, to);
  }
  EXPECT_EQ(PtxCutter(three_kernels).cut("add"), PtxCutter(renumbered).cut("add"));
}

TEST(PtxJoiner, GivesAKernelWhatItHasAmongAll) {
  PtxCutter cutter(three_kernels);
  const PtxPiece variables = cutter.cut_variables();
  const std::array pieces = {cutter.cut("add"), cutter.cut("counts"), cutter.cut("points")};
  const std::array all = {pieces.data(), &pieces[1], &pieces[2]};
  const PtxJoiner two(variables, std::span(all).first(2));
  const std::string module = two.join(std::span(all).first(1), false);
  EXPECT_THAT(module,
              testing::AllOf(HasSubstr("{\n.shared .align 4 .b8 own[4];"), HasSubstr(".extern .shared .align 128"),
                             HasSubstr(".loc 1 7 1"), HasSubstr(".file 1 \"a b.cu\""), Not(HasSubstr("counter"))));
  EXPECT_LT(module.find("common[8]"), module.find(".entry"));
  EXPECT_FALSE(two.needs_variables(pieces[0]));
  EXPECT_TRUE(two.needs_variables(pieces[1]));
  EXPECT_TRUE(PtxJoiner(variables, all).needs_variables(pieces[0]));
  EXPECT_FALSE(two.disagrees(pieces[0]));

  const std::string other = replace_all(three_kernels, "{ ret; }", "{ trap; }");
  const PtxPiece rival = PtxCutter(other).cut("points");
  EXPECT_TRUE(PtxJoiner(variables, std::array{pieces.data(), &rival}).disagrees(pieces[0]));
}

TEST(PtxJoiner, KnowsWhoseDynamicSharedMemoryOthersMayMove) {
  const std::string text = std::string(three_kernels) + R"(.extern .shared .align 16 .b8 lax[];
.visible .entry after_others() { add.u32 %r1, common, lax; }
.visible .entry at_start() { mov.u32 %r1, lax; })";
  PtxCutter cutter(text);
  const PtxPiece variables = cutter.cut_variables();
  const std::array pieces = {cutter.cut("after_others"), cutter.cut("at_start"), cutter.cut("counts")};
  const std::array all = {pieces.data(), &pieces[1], &pieces[2]};
  const PtxJoiner joiner(variables, all);
  EXPECT_TRUE(joiner.depends_on_order(pieces[0]));
  EXPECT_FALSE(joiner.depends_on_order(pieces[1]));
  EXPECT_FALSE(joiner.depends_on_order(pieces[2]));
  EXPECT_FALSE(PtxJoiner(variables, std::span(all).first(2)).depends_on_order(pieces[0]));
}

TEST(PtxPiece, MangledTextIsCutOrRefused) {
  std::mt19937 random(15);
  int joined = 0;
  for (int round = 0; round < 500; ++round) {
    std::string text(three_kernels);
    const std::string piece = text.substr(random() % text.size(), random() % 12);
    text.replace(random() % text.size(), random() % 12, piece);
    try {
      PtxCutter cutter(text);
      const PtxPiece variables = cutter.cut_variables();
      const PtxPiece kernel = cutter.cut("add");
      const std::array kernels = {&kernel};
      joined += contains(PtxJoiner(variables, kernels).join(kernels, true), "add") ? 1 : 0;
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::damaged);
    }
  }
  EXPECT_GT(joined, 100);
}

}  // namespace
}  // namespace fatwood::object
