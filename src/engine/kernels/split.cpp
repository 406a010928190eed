#include "engine/kernels/split.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "base/text.h"
#include "engine/kernels/listing.h"
#include "engine/kernels/recipe.h"
#include "engine/kernels/shards.h"
#include "engine/steps/diagnostics.h"
#include "engine/steps/text_keys.h"

namespace fatwood {
namespace {

class SplitCompile {
 public:
  SplitCompile(const StepContext& whole, const slicer::Slice& slice) : whole_(whole), slice_(slice) {
    require(whole.session.options.split ? why_no_shards(plan_) : "FATWOOD_SPLIT is 0");
    const bool has_lines = steps_of(plan_, {Role::compile_device}).at(0).positions_matter;
    std::size_t weight = 0;
    views_.push_back(slice.kernels(0, false));
    for (std::size_t view = 1; view < plan_.views.size(); ++view) {
      const std::string_view text = workspace_.content(plan_.views[view].file);
      views_.push_back(slice.kernels(view, has_lines || observes_positions(text, false)));
      weight = std::max(weight, views_.back().guess_weight());
    }
    // A high guess can be far too high, and would leave other files no share.
    if (is_lazy_ || !is_worth_splitting(weight)) whole.session.backlog.set(&whole.unit.source, is_lazy_ ? 0 : weight);
    if (is_lazy_ ? weight == 0 : !is_worth_splitting(weight)) require(Reason(little_code));
    for (std::size_t view = 1; view < plan_.views.size(); ++view) {
      require(views_[view].why_together());
      // One that only a kernel's body instantiates would not be listed, and so not be registered.
      if (contains(workspace_.content(plan_.views[view].file), "__attribute__((managed))"))
        require("there are managed variables");
    }
    apart_.hooks.kernels_are_checked_elsewhere = slice.kernels_read_alike() && !views_.at(1).may_have_unused_template();
    apart_.hooks.unused_names = slice.unused_names();
    apart_.hooks.filter = [this](const Step& step, std::string_view output) {
      return without_disuse(whole_.hooks.filter(step, output), [&](const Disuse& unused) {
        const auto is_named = [&](const slicer::Kernels& view) {
          return view.is_named_elsewhere(unused.name, unused.line);
        };
        return step.role == Role::compile_device && std::ranges::any_of(views_, is_named);
      });
    };
    // The front ends have not seen all of the text, so their verdict and their messages are not the file's.
    apart_.hooks.fail = [this](const Step& step, const std::string&) {
      if (plan_.warnings_may_be_errors) throw CannotSplit("warnings are errors, and a part of them has one");
      throw CannotSplit(fmt::format("the step '{}' failed for a part of them", step.name));
    };
  }

  Compiled run(const Cancellation& cancellation) {
    const Step host = steps_of(plan_, {Role::compile_host}).at(0);
    workspace_.give(host.inputs.at(1), shard_wrapper(plan_));
    workspace_.add(host.inputs.at(0), [stub = stub_.get_future().share()] { return stub.get(); });
    std::array<Compiled, 2> halves;
    const std::array<Task, 2> tasks = {Task{[&](const Cancellation& own) { halves[0] = compile_device(own); }, {}, 1},
                                       Task{[&](const Cancellation& own) { halves[1] = compile_host(own); }}};
    TaskPool(tasks.size()).run(tasks, cancellation);
    return sum_of(halves);
  }

 private:
  static void require(const Reason& obstacle) {
    if (!obstacle.empty()) throw CannotSplit(obstacle);
  }

  // cudafe++ would instantiate every kernel, only to leave it out.
  Compiled compile_host(const Cancellation& cancellation) {
    std::vector<Step> steps = steps_of(plan_, {Role::separate_host, Role::compile_host});
    if (slice_.kernels_read_alike()) {
      Step& separation = steps.at(0);
      const std::string name = "empty." + separation.inputs.back();
      std::ranges::replace(separation.arguments, in_scratch(separation.inputs.back()), in_scratch(name));
      separation.inputs.back() = name;
      workspace_.give(name, with_empty_kernels(views_[0].text(), !is_lazy_));
    }
    try {
      return sum_of(run_steps(apart_, steps, cancellation));
    } catch (const NoStub&) {
      return {};
    }
  }

  // The host's compile waits for the stub, and has to hear of it however this ends.
  std::optional<KernelListing> list(const Cancellation& cancellation) {
    const std::exception_ptr none = std::make_exception_ptr(NoStub());
    std::optional<KernelListing> listing;
    try {
      listing = list_kernels(apart_, views_, cancellation);
    } catch (const std::exception&) {
      stub_.set_exception(none);
      throw;
    }
    listing ? stub_.set_value(std::string(workspace_.content(listing->stub))) : stub_.set_exception(none);
    return listing;
  }

  Compiled compile_device(const Cancellation& cancellation) {
    std::optional<KernelListing> listing = list(cancellation);
    if (!listing) return {};
    add_lean_texts(*listing, apart_, views_);
    std::vector<Compiled> parts = {listing->compiled};
    Embedding embedding;
    if (is_lazy_) {
      parts.push_back(compile_used(listing->architectures, cancellation));
      embedding = embed_recipe(plan_, whole_.session.request.lazy_compiler);
    } else {
      const auto assembled = assemble_all(apart_, whole_.hooks, listing->architectures, cancellation);
      if (!assembled) return {};
      parts.push_back(assembled->compiled);
      embedding = embed_shards(plan_, assembled->shards);
    }
    workspace_.give(embedding.step.inputs.at(0), embedding.source);
    parts.push_back(sum_of(run_steps(apart_, {embedding.step}, cancellation)));
    if (is_lazy_) {
      const std::string& object = embedding.step.outputs.at(0);
      workspace_.give(object, with_recipe(workspace_.content(object), write_recipe(apart_, listing->architectures)));
      whole_.session.store.put_blob(workspace_.content(object));
    }
    return sum_of(parts);
  }

  // Only so that the store has them when they are asked for, which is also when an error in one is raised.
  Compiled compile_used(std::span<const DeviceCode> architectures, const Cancellation& cancellation) {
    const Session& session = whole_.session;
    std::vector<std::string> used = used_kernels(session.store, session.request.name, whole_.unit.source.path);
    std::erase_if(used, [&](const std::string& symbol) {
      return std::ranges::count(architectures[0].kernels, symbol, &Kernel::symbol) == 0;
    });
    if (used.empty()) return {};
    StepContext quiet = apart_;
    quiet.hooks.fail = [](const Step& step, const std::string&) { throw CannotSplit(step.name); };
    try {
      auto assembled = assemble_alone(quiet, architectures, used, cancellation);
      if (!assembled) assembled = assemble_all(quiet, quiet.hooks, architectures, cancellation);
      return assembled ? assembled->compiled : Compiled();
    } catch (const CannotSplit&) {
      return {};
    }
  }

  struct NoStub : std::exception {};

  const StepContext& whole_;
  StepContext apart_ = whole_;
  const slicer::Slice& slice_;
  const UnitPlan& plan_ = whole_.unit.plan;
  Workspace& workspace_ = whole_.workspace;
  bool is_lazy_ = !whole_.session.request.lazy_compiler.empty();
  std::vector<slicer::Kernels> views_;
  std::promise<std::string> stub_;
};

}  // namespace

Compiled compile_split(const StepContext& context, const slicer::Slice& slice, const Cancellation& cancellation) {
  return SplitCompile(context, slice).run(cancellation);
}

}  // namespace fatwood
