#include "engine/kernels/shards.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/steps/diagnostics.h"

namespace fatwood {
namespace {

// A kernel in all architectures.
struct ShardMember {
  std::string_view symbol;
  std::uint64_t address = 0;  // those of one definition begin alike
  std::vector<const object::PtxPiece*> pieces;
  std::size_t size = 0;  // of the largest
  bool needs_variables = false;
  KernelReport report;
};

struct ShardPlan {
  std::string prefix;
  std::vector<ShardMember*> members;
};

// Halves kernels by the bits of their addresses, so that one which comes or grows moves none but its neighbours.
void share_out(std::span<ShardMember*> sorted, const std::string& bits, std::vector<ShardPlan>& shards) {
  // Many times what it costs to start ptxas, and about half a second's work.
  constexpr std::size_t largest = 160'000;
  constexpr std::size_t address_bits = 64;
  std::size_t size = 0;
  for (const ShardMember* member : sorted) size += member->size;
  if (sorted.size() <= 1 || size <= largest || bits.size() == address_bits) {
    if (!sorted.empty()) shards.push_back({fmt::format("shard{}.", bits), {sorted.begin(), sorted.end()}});
    return;
  }
  const auto is_low = [&](const ShardMember* member) {
    return member->address << bits.size() >> (address_bits - 1) == 0;
  };
  const std::size_t half = std::ranges::partition_point(sorted, is_low) - sorted.begin();
  share_out(sorted.first(half), bits + '0', shards);
  share_out(sorted.subspan(half), bits + '1', shards);
}

class Assembler {
 public:
  Assembler(const StepContext& context, std::span<const DeviceCode> architectures, const KernelCompiler& compiler)
      : context_(context), architectures_(architectures), compiled_(compiler.total()) {
    for (std::size_t architecture = 0; architecture < architectures.size(); ++architecture) {
      joiners_.push_back(compiler.joiner(architecture));
      for (std::size_t position = 0; position < architectures[architecture].kernels.size(); ++position) {
        const auto& compiled = compiler.kernels(architecture)[position];
        if (compiled) add(architecture, position, *compiled);
      }
    }
  }

  std::vector<ShardPlan> plan_all() {
    std::vector<ShardPlan> shards = {{"variables."}};
    std::vector<ShardMember*> others;
    for (auto& [symbol, member] : members_) (member.needs_variables ? shards[0].members : others).push_back(&member);
    std::ranges::stable_sort(others, {}, &ShardMember::address);
    share_out(others, "", shards);
    return shards;
  }

  // Empty if any of them shares something.
  std::vector<ShardPlan> plan_alone() {
    std::vector<ShardPlan> shards;
    for (auto& [symbol, member] : members_) {
      const auto calls = [](const object::PtxPiece* piece) {
        return piece != nullptr &&
               std::ranges::count(*piece, object::PtxPart::Kind::function, &object::PtxPart::kind) > 0;
      };
      if (member.needs_variables || std::ranges::any_of(member.pieces, calls)) return {};
      shards.push_back({fmt::format("alone{}.", digest_of(symbol).hex()), {&member}});
    }
    return shards;
  }

  Assembled assemble(const std::vector<ShardPlan>& shards, bool has_variables, const Cancellation& cancellation) {
    const UnitPlan& plan = context_.unit.plan;
    const std::vector<Step> usual = steps_of(plan, {Role::assemble_device, Role::bundle_device});
    Assembled assembled{.has_variables = has_variables};
    std::vector<Step> steps;
    for (const ShardPlan& shard : shards) {
      for (std::size_t architecture = 0; architecture < architectures_.size(); ++architecture) {
        add_module(shard, architecture, has_variables && &shard == shards.data());
      }
      for (const Step& step : usual) {
        steps.push_back(with_prefix(plan, step, shard.prefix));
        if (step.role == Role::assemble_device) steps.back().seconds = 3e-6 * size_of(shard);
      }
      Shard& made = assembled.shards.emplace_back(Shard{steps.back().outputs.at(0)});
      for (const ShardMember* member : shard.members) made.kernels.emplace_back(member->symbol);
    }
    const std::vector<Compiled> results = run_steps(context_, steps, cancellation);
    assembled.compiled = sum_of(std::array{compiled_, sum_of(results)});
    assembled.compiled.result.printed = compiled_.result.printed;
    for (std::size_t kind = 0; kind < usual.size(); ++kind) {
      std::string printed;
      for (std::size_t shard = 0; shard < shards.size(); ++shard) {
        const ActionResult& result = results[shard * usual.size() + kind].result;
        printed += result.printed;
        const double rate = result.seconds / size_of(shards[shard]);
        for (ShardMember* member : shards[shard].members)
          member->report.seconds += rate * static_cast<double>(member->size);
      }
      assembled.compiled.result.printed += as_of_one_module(printed);
    }
    for (const auto& [symbol, member] : members_) context_.unit.report.kernels.push_back(member.report);
    return assembled;
  }

 private:
  static double size_of(const ShardPlan& shard) {
    double size = 1;
    for (const ShardMember* member : shard.members) size += static_cast<double>(member->size);
    return size;
  }

  void add(std::size_t architecture, std::size_t position, const CompiledKernel& compiled) {
    constexpr std::uint64_t of_definition = std::uint64_t{0xffff} << 48;
    const DeviceCode& code = architectures_[architecture];
    const Kernel& kernel = code.kernels[position];
    const std::uint64_t address = (digest_of(code.text.definitions[kernel.tag.definition].name).low & of_definition) |
                                  (digest_of(kernel.symbol).low & ~of_definition);
    const ShardMember first{.symbol = kernel.symbol, .address = address, .report = {kernel.symbol, 0, true}};
    ShardMember& member = members_.emplace(kernel.symbol, first).first->second;
    member.pieces.resize(architectures_.size());
    member.pieces[architecture] = &compiled.piece;
    member.size = std::max(member.size, object::size_of(compiled.piece));
    member.needs_variables |= joiners_[architecture].needs_variables(compiled.piece);
    member.report.seconds += compiled.seconds;
    member.report.reused &= compiled.reused;
  }

  void add_module(const ShardPlan& shard, std::size_t architecture, bool has_variables) {
    std::vector<const object::PtxPiece*> pieces;
    for (const ShardMember* member : shard.members) {
      if (member->pieces[architecture] != nullptr) pieces.push_back(member->pieces[architecture]);
    }
    context_.workspace.give(shard.prefix + architectures_[architecture].compile.outputs[0],
                            joiners_[architecture].join(pieces, has_variables));
  }

  const StepContext& context_;
  std::span<const DeviceCode> architectures_;
  Compiled compiled_;
  std::vector<object::PtxJoiner> joiners_;
  std::map<std::string_view, ShardMember> members_;
};

std::optional<Assembled> assemble_together(const StepContext& context, std::span<const DeviceCode> architectures,
                                           const Cancellation& cancellation) {
  const std::string prefix = "whole.";
  const UnitPlan& plan = context.unit.plan;
  Shard shard;
  std::string printed;
  for (const DeviceCode& code : architectures) {
    context.workspace.give(prefix + code.compile.inputs.back(), with_all_kernels(code.text));
    printed += code.printed;
    for (const Kernel& kernel : code.kernels) shard.kernels.push_back(kernel.symbol);
  }
  std::vector<Step> steps = steps_of(plan, {Role::compile_device, Role::assemble_device, Role::bundle_device});
  for (Step& step : steps) step = with_prefix(plan, step, prefix);
  Compiled compiled = sum_of(run_steps(context, steps, cancellation));
  compiled.result.printed = without_repeats(compiled.result.printed, printed);
  shard.fatbin = steps.back().outputs.at(0);
  if (!context.workspace.has(shard.fatbin)) return std::nullopt;
  return Assembled{.shards = {std::move(shard)}, .compiled = std::move(compiled)};
}

}  // namespace

std::optional<Assembled> assemble_all(const StepContext& context, const StepHooks& whole,
                                      std::span<const DeviceCode> architectures, const Cancellation& cancellation) {
  try {
    if (std::ranges::none_of(architectures, is_heavy)) throw CannotSplit(std::string(little_code));
    KernelCompiler compiler(context, architectures, cancellation);
    if (!compiler.compile_all()) return std::nullopt;
    Assembler assembler(context, architectures, compiler);
    return assembler.assemble(assembler.plan_all(), true, cancellation);
  } catch (const CannotSplit& reason) {
    context.unit.report.why_unsplit = reason.what();
  }
  return assemble_together({context.session, context.unit, context.workspace, whole}, architectures, cancellation);
}

std::optional<Assembled> assemble_alone(const StepContext& context, std::span<const DeviceCode> architectures,
                                        std::span<const std::string> symbols, const Cancellation& cancellation) {
  KernelCompiler compiler(context, architectures, cancellation);
  if (!compiler.compile([&](const Kernel& kernel) { return std::ranges::count(symbols, kernel.symbol) > 0; })) {
    return std::nullopt;
  }
  Assembler assembler(context, architectures, compiler);
  const std::vector<ShardPlan> shards = assembler.plan_alone();
  return shards.empty() ? std::nullopt : std::optional(assembler.assemble(shards, false, cancellation));
}

}  // namespace fatwood
