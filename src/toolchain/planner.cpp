#include "toolchain/planner.h"

#include "toolchain/gcc/gcc.h"
#include "toolchain/hip/hip.h"
#include "toolchain/msvc/msvc.h"
#include "toolchain/nvcc/nvcc.h"

namespace fatwood {
namespace {

// None of this changes what a tool writes.
void tune_tool_memory(UnitPlan& plan) {
  // A compiler touches hundreds of megabytes once. Large steps and huge pages spare it most of its page faults.
  plan.environment.try_emplace(
      "GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:glibc.malloc.mmap_threshold=33554432");
  for (Step& step : plan.steps) {
    if (step.role != Role::compile_host || plan.host_is_clang) continue;
    // The assembler runs beside the compiler, and a slice is done before it needs to collect garbage.
    step.arguments.insert(step.arguments.end(), {"-pipe", "--param=ggc-min-heapsize=524288"});
  }
}

UnitPlan plan_by_language(const Request& request, std::size_t position, const Prober& prober) {
  const Source& source = request.sources[position];
  if (on_windows || is_msvc(request.cxx)) return plan_for_msvc(request, source);
  if (source.language == Language::hip) return plan_hip(request, position, prober);
  return source.language == Language::cuda ? plan_cuda(request, position, prober) : plan_cxx(request, source, prober);
}

}  // namespace

UnitPlan plan_source(const Request& request, std::size_t position, const Prober& prober) {
  UnitPlan plan = plan_by_language(request, position, prober);
  tune_tool_memory(plan);
  return plan;
}

}  // namespace fatwood
