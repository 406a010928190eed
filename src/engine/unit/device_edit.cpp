#include "engine/unit/device_edit.h"

#include <algorithm>
#include <bit>
#include <mutex>

#include "base/parallel.h"
#include "base/text.h"
#include "engine/steps/diagnostics.h"
#include "engine/steps/text_keys.h"
#include "engine/unit/views.h"
#include "toolchain/nvcc/shard_steps.h"
#include "toolchain/nvcc/shard_text.h"

namespace fatwood {
namespace {

struct NotShort : std::exception {};

// Empty if the stub has a kernel that the source cannot name.
std::vector<std::string> kernels_in_order(std::string_view stub) {
  std::vector<std::pair<const char*, std::string>> by_place;
  for (const auto& [symbol, address] : addresses_in(stub)) by_place.emplace_back(symbol.data(), address);
  if (by_place.size() != count_kernels(stub)) return {};
  // A stub registers the last kernel first.
  std::ranges::sort(by_place, std::greater());
  std::vector<std::string> addresses;
  addresses.reserve(by_place.size());
  for (auto& [place, address] : by_place) addresses.push_back(std::move(address));
  return addresses;
}

}  // namespace

DeviceEdit::DeviceEdit(Session& session, const Unit& unit, slicer::IndexedViews views, const slicer::Options& options)
    : session_(session), unit_(unit), views_(std::move(views)) {
  const UnitPlan& plan = unit.plan;
  if (!options.cuda || options.keeps_users_code || plan.optimises_at_link || session.options.verify ||
      !session.request.lazy_compiler.empty() || !why_no_shards(plan).empty()) {
    return;
  }
  frame_ = slicer::frame_of(views_, options);
  for (const bool with_places : {false, true}) {
    if (!frame_ || earlier_) break;
    Query query(key(with_places));
    earlier_ = session.cache.find(query);
  }
  is_known_ = earlier_.has_value();
  // With the same bodies too, the store has the result of every step.
  if (earlier_ && (earlier_->outputs.empty() || earlier_->exact == frame_->bodies)) earlier_.reset();
}

Digest DeviceEdit::key(bool with_places) const {
  // Kernels that have grown much may be worth splitting.
  constexpr std::size_t small_bodies = 512;
  Hasher rest;
  rest.add(frame_->code).add(std::bit_width(frame_->body_tokens / small_bodies)).add(module_id_of(unit_.plan));
  rest.add(std::uint64_t{session_.options.split}).add(static_cast<std::uint64_t>(session_.request.product));
  if (with_places) rest.add(frame_->places).add(session_.request.working_directory.native());
  for (const Step& step : steps_of(unit_.plan, {Role::separate_host, Role::compile_device, Role::compile_host})) {
    rest.add(step.tool).add(with_places ? step.arguments : step.portable_arguments);
  }
  Action action({}, {}, tool_variables(session_.request.environment), {"frame"});
  action.add_input("frame", rest.finish());
  return action.digest();
}

void DeviceEdit::remember(std::span<const Compiled> results, const Workspace& workspace,
                          std::span<const Digest> objects, const slicer::LateLines& late_lines) const {
  if (!frame_ || results.empty() || late_lines != frame_->late_lines) return;
  ActionResult kept{.exact = frame_->bodies};
  bool with_places = false;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Step& step = unit_.plan.steps.at(index);
    const ActionResult& result = results[index].result;
    if (step.role == Role::compile_device) {
      if (kernels_in_order(workspace.content(step.outputs.at(1))).empty()) return;
      kept.outputs.push_back(result.outputs.at(1));
    } else if (step.role == Role::separate_host || step.role == Role::compile_host) {
      with_places |= !result.printed.empty() || positions_matter(step, unit_, workspace);
    } else {
      continue;
    }
    // A front end's warnings may be about the bodies as well as the frame.
    if (step.role != Role::compile_host && !result.printed.empty()) return;
    kept.printed += result.printed;
    kept.inputs.add(result.inputs);
  }
  kept.outputs.insert(kept.outputs.end(), objects.begin(), objects.end());
  // The short way has failed although nothing stood against it, and so it would again.
  if (earlier_ && earlier_->outputs[0] == kept.outputs[0]) kept.outputs.clear();
  if (earlier_ || !is_known_) session_.cache.keep(key(with_places), kept);
}

MappedFile DeviceEdit::earlier_stub(const Step& compile) const {
  const std::vector<Step> compiles = steps_of(unit_.plan, {Role::compile_device});
  const std::size_t position = std::ranges::find(compiles, compile.outputs, &Step::outputs) - compiles.begin();
  auto stub = session_.store.read_blob(earlier_->outputs.at(position));
  if (!stub) throw NotShort();
  return std::move(*stub);
}

std::vector<Step> DeviceEdit::lean_steps(Workspace& workspace, const Cancellation& cancellation) {
  lean_.resize(views_.size());
  std::vector<Step> steps =
      steps_of(unit_.plan, {Role::compile_device, Role::assemble_device, Role::bundle_device, Role::embed_device});
  std::vector<Step*> compiles;
  for (Step& step : steps) {
    if (step.role == Role::compile_device) compiles.push_back(&step);
  }
  run_slicer(session_, unit_, "slice", cancellation, [&] {
    for_each_index(compiles.size(), 1, [&](std::size_t index) {
      Step& step = *compiles[index];
      const MappedFile stub = earlier_stub(step);
      const std::vector<std::string> kernels = kernels_in_order(stub.text());
      // The host's object registers even the variables that nothing uses.
      const std::size_t view = view_of(step, unit_.plan);
      lean_[view] = slicer::lean_text(*views_[view], kernels, variables_in(stub.text()));
      if (includes_in_assembly(lean_[view].text)) throw NotShort();
      workspace.give(step.inputs.back(), std::move(lean_[view].text) + instantiating(kernels));
      step.name.insert(0, "lean ");
      // Otherwise only cudafe++ reads the body of a template that nothing instantiates.
      for (Arguments* words : {&step.arguments, &step.portable_arguments})
        words->insert(words->begin() + 1, "--no_defer_parse_function_templates");
    });
  });
  return steps;
}

std::optional<DeviceEdit::Done> DeviceEdit::compile(const Cancellation& cancellation) try {
  Workspace workspace(session_.scratch());
  for (const auto& [name, text] : unit_.plan.given_files) workspace.give(name, text);
  const std::vector<Step> steps = lean_steps(workspace, cancellation);
  const std::vector<std::string> roots = spelled_roots(session_.request, unit_.plan);
  Done done;
  std::mutex mutex;
  const auto filter = [&](const Step& step, std::string_view output) {
    std::string printed =
        without_slicing_warnings(output, [&](std::string_view file) { return is_library_file(file, unit_, roots); });
    if (step.role != Role::compile_device) return printed;
    const slicer::LeanText& lean = lean_[view_of(step, unit_.plan)];
    const auto is_used = [&](const Disuse& unused) { return lean.cut_names.contains(unused.name); };
    if (!without_disuse(printed, is_used).empty()) throw NotShort();
    return std::string();
  };
  // A body that the slice lacks is an undefined symbol, which ptxas refuses.
  const auto inspect = [&](const Step& step) {
    if (step.role == Role::assemble_device) {
      const std::scoped_lock lock(mutex);
      done.modules.push_back(module_of(step, session_, unit_, workspace));
    }
    if (step.role != Role::compile_device) return;
    const MappedFile stub = earlier_stub(step);
    std::string ptx(workspace.content(step.outputs[0]));
    if (!registers_the_same(workspace.content(step.outputs[1]), stub.text()) || slicer::Slice::speaks_of_shells(ptx))
      throw NotShort();
    workspace.give(step.outputs[0], with_function_objects(std::move(ptx), stub.text()));
  };
  const StepHooks hooks{filter, inspect, [](const Step&, const std::string&) { throw NotShort(); }};
  done.compiled = sum_of(run_steps({session_, unit_, workspace, hooks}, steps, cancellation));
  ActionResult& result = done.compiled.result;
  result.outputs.assign(earlier_->outputs.begin() + std::ssize(views_) - 1, earlier_->outputs.end());
  result.outputs.at(1) = digest_of(workspace.content(unit_.plan.objects.at(1)));
  result.printed += earlier_->printed;
  result.inputs.add(earlier_->inputs);
  return done;
} catch (const NotShort&) {
  return std::nullopt;
} catch (const slicer::CannotSlice&) {
  return std::nullopt;
}

}  // namespace fatwood
