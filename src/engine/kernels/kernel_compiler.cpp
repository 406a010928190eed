#include "engine/kernels/kernel_compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text.h"
#include "engine/steps/diagnostics.h"
#include "toolchain/nvcc/shard_steps.h"

namespace fatwood {

template <>
struct Stored<CompiledKernel> {
  static constexpr std::tuple members{&CompiledKernel::piece, &CompiledKernel::companions, &CompiledKernel::module_id};
};

KernelCompiler::KernelCompiler(const StepContext& context, std::span<const DeviceCode> architectures,
                               const Cancellation& cancellation)
    : context_(context),
      architectures_(architectures),
      cancellation_(cancellation),
      module_id_(module_id_of(context.unit.plan)) {
  const Request& request = context.session.request;
  for (const DeviceCode& code : architectures) {
    Action action(code.compile.tool, code.compile.portable_arguments, tool_variables(request.environment), {"kernel"});
    if (code.compile.positions_matter) action.add_input("place", digest_of(request.working_directory.native()));
    const Digest common = action.digest();
    State& state = states_.emplace_back();
    state.kernels.resize(code.kernels.size());
    Hasher with_state;
    for (const Kernel& kernel : code.kernels) {
      if (kernel.has_state) with_state.add(kernel.reach).add(kernel.symbol);
    }
    const Digest together = with_state.add(common).finish();
    for (const Kernel& kernel : code.kernels) {
      state.keys.push_back(
          Hasher().add(kernel.has_state ? together : common).add(kernel.reach).add(kernel.symbol).finish());
    }
  }
}

// Warnings name places and may be another kernel's, so they are repeated only while no kernel has changed or moved.
Digest KernelCompiler::exact_digest(std::size_t architecture) const {
  Hasher hasher;
  for (const slicer::KernelDefinition& definition : architectures_[architecture].text.definitions) {
    hasher.add(definition.opening).add(definition.body);
  }
  for (const Digest& key : states_[architecture].keys) hasher.add(key);
  return hasher.finish();
}

std::vector<std::size_t> KernelCompiler::look_up(std::size_t architecture,
                                                 const std::function<bool(const Kernel&)>& is_wanted) {
  Session& session = context_.session;
  State& state = states_[architecture];
  const std::set<Digest> present(state.keys.begin(), state.keys.end());
  const Digest exact = exact_digest(architecture);
  std::vector<CompiledKernel> kernels(state.keys.size());
  const auto accepting = [&](std::size_t position) {
    return [&, &kernel = kernels[position]](const ActionResult& stored) {
      const auto blob = stored.outputs.empty() ? std::nullopt : session.store.read_blob(stored.outputs[0]);
      if (!blob || (session.options.verify && !stored.printed.empty() && stored.exact != exact)) return false;
      kernel = decoded<CompiledKernel>(blob->text());
      return (kernel.module_id.empty() || kernel.module_id == module_id_) &&
             std::ranges::all_of(kernel.companions, [&](const Digest& key) { return present.contains(key); });
    };
  };
  std::vector<std::optional<ActionResult>> found(state.keys.size());
  Freshness freshness(session.here);
  std::vector<std::size_t> missing;
  for (std::size_t position = 0; position < state.keys.size(); ++position) {
    if (state.kernels[position] || !is_wanted(architectures_[architecture].kernels[position])) continue;
    Query query(state.keys[position]);
    const auto& result = found[position] = session.cache.find(query, accepting(position), freshness);
    result ? session.journal.count_hit(session.store, result->outputs, result->seconds) : session.journal.count_miss();
    if (!result) missing.push_back(position);
  }
  if (session.shared.can_fetch() && !missing.empty()) {
    const double rounds = std::ceil(static_cast<double>(missing.size()) / most_transfers);
    const double seconds = expected_seconds_of(architectures_[architecture], missing) / rounds;
    const auto fetch = [&](std::size_t index, const Cancellation& cancellation) {
      const std::size_t position = missing[index];
      found[position] = session.shared.fetch(state.keys[position], seconds, accepting(position), cancellation);
      if (found[position]) session.cache.keep(state.keys[position], *found[position]);
    };
    side_by_side(missing.size(), fetch, cancellation_);
    std::erase_if(missing, [&](std::size_t position) { return found[position].has_value(); });
  }
  for (std::size_t position = 0; position < found.size(); ++position) {
    if (!found[position]) continue;
    const ActionResult& result = *found[position];
    kernels[position].seconds = result.seconds;
    kernels[position].reused = true;
    state.kernels[position] = std::move(kernels[position]);
    total_.result.inputs.add(result.inputs);
    if (result.exact == exact) state.printed += without_repeats(result.printed, state.printed);
  }
  return missing;
}

bool KernelCompiler::compile(const std::function<bool(const Kernel&)>& is_wanted) {
  Session& session = context_.session;
  std::vector<std::vector<std::size_t>> missing;
  std::size_t weight = 0;
  for (const DeviceCode& code : architectures_) {
    missing.push_back(with_all_state(code, look_up(missing.size(), is_wanted)));
    for (const std::size_t position : missing.back()) weight += code.kernels[position].weight;
  }
  session.backlog.set(&context_.unit.source, weight);
  const double share = session.backlog.share_of(&context_.unit.source) / static_cast<double>(architectures_.size());
  std::vector<Run> runs;
  for (std::size_t architecture = 0; architecture < architectures_.size(); ++architecture) {
    const DeviceCode& code = architectures_[architecture];
    unsigned cores = session.executor.room_for(expected_memory_of_batch(code));
    if (is_worth_splitting(weight) && weight / batch_weight > cores) cores += session.cluster.connect(cancellation_);
    for (Batch& batch : make_batches(code, missing[architecture], cores, share)) {
      runs.push_back({architecture, std::move(batch)});
    }
  }
  return run(runs);
}

bool KernelCompiler::compile_all() {
  if (!compile([](const Kernel&) { return true; })) return false;
  for (std::vector<std::set<std::size_t>> together(architectures_.size());;) {
    std::vector<Run> runs;
    for (std::size_t architecture = 0; architecture < architectures_.size(); ++architecture) {
      const object::PtxJoiner all = joiner(architecture);
      std::set<std::size_t>& members = together[architecture];
      const std::size_t before = members.size();
      bool disagree = false;
      for (std::size_t position = 0; position < kernels(architecture).size(); ++position) {
        const object::PtxPiece& piece = kernels(architecture)[position].value().piece;
        if (all.depends_on_order(piece)) throw CannotSplit("their extern __shared__ arrays differ in alignment");
        if (!all.disagrees(piece)) continue;
        members.insert(position);
        disagree = true;
      }
      if (disagree && members.size() == before) throw CannotSplit("they share a function with a variable");
      if (disagree)
        runs.push_back({architecture, with_all_state(architectures_[architecture], {members.begin(), members.end()})});
    }
    if (runs.empty()) return true;
    if (!run(runs)) return false;
  }
}

bool KernelCompiler::run(const std::vector<Run>& runs) {
  Progress& progress = context_.session.progress;
  for (const Run& run : runs) progress.add_kernels(run.batch.size());
  try {
    return run_batches(runs);
  } catch (const CannotSplit&) {
    if (!std::exchange(is_lean_, false)) throw;
  }
  return run_batches(runs);
}

std::string KernelCompiler::text_for(const Run& run) const {
  const DeviceCode& code = architectures_[run.architecture];
  const Selection selection = selection_of(code, run.batch);
  std::vector<std::string> addresses;
  for (const std::size_t position : run.batch) addresses.push_back(code.kernels[position].address);
  if (!is_lean_ || code.lean_text.rest.empty() || std::ranges::count(addresses, "") > 0)
    return with_selected_kernels(code.text, selection);
  return with_selected_kernels(code.lean_text, selection) + instantiating(addresses);
}

bool KernelCompiler::run_batches(const std::vector<Run>& runs) {
  Progress& progress = context_.session.progress;
  std::vector<Step> steps;
  for (const Run& run : runs) {
    const DeviceCode& code = architectures_[run.architecture];
    Step& step = steps.emplace_back(with_prefix(context_.unit.plan, code.compile, fmt::format("batch{}.", batches_++)));
    step.outputs.resize(1);
    step.is_batch = true;
    step.memory = expected_memory_of_batch(code);
    step.seconds = expected_seconds_of(code, run.batch);
    context_.workspace.give(step.inputs.back(), text_for(run));
  }
  StepContext cutting = context_;
  if (is_lean_) cutting.hooks.fail = [](const Step& step, const std::string&) { throw CannotSplit(step.name); };
  cutting.hooks.inspect = [&](const Step& step) {
    context_.hooks.inspect(step);
    const Run& run = runs[&step - steps.data()];
    if (context_.workspace.has(step.outputs[0])) cut(run, context_.workspace.content(step.outputs[0]));
    progress.finish_kernels(run.batch.size());
  };
  const std::vector<Compiled> results = run_steps(cutting, steps, cancellation_);
  bool is_whole = true;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const bool is_there = context_.workspace.has(steps[index].outputs[0]);
    if (is_there) keep(runs[index], results[index]);
    is_whole &= is_there;
  }
  return is_whole;
}

void KernelCompiler::cut(const Run& run, std::string_view ptx) try {
  State& state = states_[run.architecture];
  object::PtxCutter cutter(ptx);
  const auto texts = cutter.kernels();
  std::map<std::string_view, std::set<Digest>> callers;
  for (const std::size_t position : run.batch) {
    const std::string& symbol = architectures_[run.architecture].kernels[position].symbol;
    CompiledKernel& kernel = state.kernels[position].emplace();
    kernel.piece = cutter.cut(symbol);
    if (tag_in(texts.at(symbol))) throw CannotSplit(fmt::format("{} cannot be chosen by its name", symbol));
    for (const object::PtxPart& part : kernel.piece) {
      if (contains(part.text, module_id_)) kernel.module_id = module_id_;
      if (part.kind == object::PtxPart::Kind::function) callers[part.name].insert(state.keys[position]);
    }
  }
  for (const std::size_t position : run.batch) {
    CompiledKernel& kernel = state.kernels[position].value();
    std::set<Digest> companions;
    for (const object::PtxPart& part : kernel.piece) {
      const auto others = callers.find(part.name);
      if (others != callers.end()) companions.insert(others->second.begin(), others->second.end());
    }
    kernel.companions.assign(companions.begin(), companions.end());
  }
} catch (const Error& error) {
  throw CannotSplit(error.what());
}

void KernelCompiler::keep(const Run& run, const Compiled& compiled) {
  const Session& session = context_.session;
  State& state = states_[run.architecture];
  ActionResult result{.printed = without_repeats(compiled.result.printed, architectures_[run.architecture].printed),
                      .inputs = compiled.result.inputs};
  if (!result.printed.empty()) result.exact = exact_digest(run.architecture);
  double size = 1;
  for (const std::size_t position : run.batch)
    size += static_cast<double>(size_of(state.kernels[position].value().piece));
  for (const std::size_t position : run.batch) {
    CompiledKernel& kernel = state.kernels[position].value();
    result.seconds = kernel.seconds = compiled.result.seconds * static_cast<double>(size_of(kernel.piece)) / size;
    kernel.reused = !compiled.ran;
    result.outputs = {session.store.put_blob(encoded(kernel))};
    session.cache.keep(state.keys[position], result);
    session.shared.offer(state.keys[position], result);
  }
  state.printed += without_repeats(result.printed, state.printed);
  total_.result.inputs.add(result.inputs);
  total_.ran |= compiled.ran;
}

object::PtxJoiner KernelCompiler::joiner(std::size_t architecture) const {
  std::vector<const object::PtxPiece*> pieces;
  for (const auto& kernel : kernels(architecture)) {
    if (kernel) pieces.push_back(&kernel->piece);
  }
  return {architectures_[architecture].variables, pieces};
}

Compiled KernelCompiler::total() const {
  Compiled all = total_;
  for (const State& state : states_) all.result.printed += state.printed;
  return all;
}

}  // namespace fatwood
