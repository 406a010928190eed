#include "engine/kernels/lean_compile.h"

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "engine/steps/diagnostics.h"
#include "toolchain/nvcc/shard_steps.h"
#include "toolchain/nvcc/shard_text.h"

namespace fatwood {
namespace {

// A smaller text takes cicc no longer than to slice it anew.
constexpr std::size_t smallest_shortened_text = std::size_t{600} * 1024;

// Empty if the stub has a kernel that the source cannot name.
std::string lean_text(const slicer::Kernels& kernels, std::string_view stub) try {
  std::vector<std::pair<const char*, std::string>> by_place;
  for (const auto& [symbol, address] : addresses_in(stub)) by_place.emplace_back(symbol.data(), address);
  if (by_place.empty() || by_place.size() != count_kernels(stub)) return {};
  // A stub registers the last kernel first.
  std::ranges::sort(by_place, std::greater());
  std::vector<std::string> addresses;
  addresses.reserve(by_place.size());
  for (auto& [place, address] : by_place) addresses.push_back(std::move(address));
  // The host's object registers even those that nothing uses.
  return with_all_kernels(kernels.lean_text(addresses, variables_in(stub))) + instantiating(addresses);
} catch (const slicer::CannotSlice&) {
  return {};
}

}  // namespace

Shortcut without_host_code(const StepContext& context, const Step& compile, const slicer::Slice& slice,
                           std::size_t view) {
  const Session& session = context.session;
  const UnitPlan& plan = context.unit.plan;
  Workspace& workspace = context.workspace;
  const std::size_t size = workspace.content(compile.inputs.back()).size();
  if (size < smallest_shortened_text || plan.warnings_may_be_errors || !why_no_shards(plan).empty()) return {};
  const auto kernels = std::make_shared<slicer::Kernels>(slice.kernels(view, false));
  Action action(compile.tool, compile.portable_arguments, tool_variables(session.request.environment), {"stub"});
  action.add_input("launches", Hasher().add(kernels->digest_of_launches()).add(module_id_of(plan)).finish());
  Query query(action);
  const std::optional<ActionResult> last = session.cache.find(query);
  if (!last) {
    // Warnings may be about the host's code.
    return {.afterwards = [&session, key = query.key](const ActionResult& result) {
      if (result.printed.empty()) session.cache.keep(key, {.outputs = {result.outputs.at(1)}});
    }};
  }
  const auto blob = last->outputs.empty() ? std::nullopt : session.store.read_blob(last->outputs[0]);
  if (!blob) return {};
  std::string text = lean_text(*kernels, blob->text());
  if (text.empty() || text.size() > size * 3 / 4) {
    session.cache.keep(query.key, {});
    return {};
  }
  Step step = compile;
  step.name.insert(0, "lean ");
  step.inputs.back().insert(0, "lean.");
  std::ranges::replace(step.arguments, in_scratch(compile.inputs.back()), in_scratch(step.inputs.back()));
  workspace.give(step.inputs.back(), std::move(text));
  const auto holds = [&context, &compile, kernels, stub = std::string(blob->text())](const ProcessResult& process) {
    const auto is_used = [&](const Disuse& unused) { return kernels->is_named_elsewhere(unused.name, unused.line); };
    const std::string printed = context.hooks.filter(compile, process.standard_output + process.standard_error);
    const fs::path path = context.workspace.folder() / compile.outputs.at(1);
    if (!process.ok() || !without_disuse(printed, is_used).empty() ||
        !registers_the_same(try_read_file(path).value_or(""), stub)) {
      return false;
    }
    // So that the host's object holds too.
    write_file(path, stub);
    const fs::path ptx = context.workspace.folder() / compile.outputs[0];
    write_file(ptx, with_function_objects(read_file(ptx), stub));
    return true;
  };
  return {.step = std::move(step), .holds = holds};
}

}  // namespace fatwood
