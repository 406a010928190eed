#include "engine/kernels/listing.h"

#include <algorithm>

#include "base/parallel.h"
#include "engine/kernels/batches.h"
#include "toolchain/nvcc/shard_steps.h"

namespace fatwood {
namespace {

void read_listing(std::string_view ptx, std::string_view stub, slicer::Kernels& view, DeviceCode& code) {
  std::map<std::string_view, std::string> addresses = addresses_in(stub);
  object::PtxCutter cutter(ptx);
  code.variables = cutter.cut_variables();
  for (const auto& [symbol, text] : cutter.kernels()) {
    const auto tag = tag_in(text);
    if (!tag || tag->definition >= code.text.definitions.size()) {
      throw CannotSplit("the definition of " + std::string(symbol) + " is not understood");
    }
    // An explicit instantiation can change the linkage.
    const Digest reach =
        Hasher().add(view.digest(tag->definition, symbol)).add(text.substr(0, text.find('{'))).finish();
    code.kernels.push_back({std::string(symbol), addresses[symbol], *tag, reach, view.weight(tag->definition, symbol),
                            view.has_state(tag->definition, symbol)});
  }
  std::ranges::stable_sort(code.kernels, {}, [](const Kernel& kernel) { return kernel.tag.definition; });
}

}  // namespace

std::optional<KernelListing> list_kernels(const StepContext& context, std::span<slicer::Kernels> views,
                                          const Cancellation& cancellation) {
  const UnitPlan& plan = context.unit.plan;
  const std::string hosts_stub = steps_of(plan, {Role::compile_host}).at(0).inputs.at(0);
  KernelListing listing;
  std::vector<Step> steps;
  std::vector<slicer::Kernels*> kernels;
  for (const Step& compile : steps_of(plan, {Role::compile_device})) {
    kernels.push_back(&views[view_of(compile, plan)]);
    const DeviceCode& code = listing.architectures.emplace_back(DeviceCode{compile, kernels.back()->text()});
    Step& step = steps.emplace_back(with_prefix(plan, compile, "list."));
    step.name.insert(0, "list ");
    step.is_urgent = true;
    context.workspace.give(step.inputs.back(), with_tagged_kernels(code.text));
    if (compile.outputs.at(1) == hosts_stub) listing.stub = step.outputs.at(1);
  }
  const std::vector<Compiled> results = run_steps(context, steps, cancellation);
  listing.compiled = sum_of(results);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (!context.workspace.has(steps[index].outputs[0])) return std::nullopt;
    listing.architectures[index].printed = results[index].result.printed;
    try {
      read_listing(context.workspace.content(steps[index].outputs[0]),
                   context.workspace.content(steps[index].outputs[1]), *kernels[index], listing.architectures[index]);
    } catch (const Error& error) {
      throw CannotSplit(error.what());
    }
  }
  return listing;
}

void add_lean_texts(KernelListing& listing, const StepContext& context, std::span<const slicer::Kernels> views) {
  for_each_index(listing.architectures.size(), 1, [&](std::size_t index) {
    DeviceCode& code = listing.architectures[index];
    if (!is_heavy(code) && context.session.request.lazy_compiler.empty()) return;
    std::vector<std::string> all;
    std::ranges::transform(code.kernels, std::back_inserter(all), &Kernel::address);
    code.lean_text = views[view_of(code.compile, context.unit.plan)].lean_text(all);
  });
}

}  // namespace fatwood
