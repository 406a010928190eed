#include "engine/unit/slice_attempt.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "engine/kernels/device_code.h"
#include "engine/kernels/split.h"
#include "engine/steps/text_keys.h"
#include "engine/unit/mistakes.h"
#include "engine/unit/precompiled.h"
#include "engine/unit/spellings.h"
#include "object/hip_object.h"
#include "object/symbols.h"
#include "toolchain/hip/hip.h"

namespace fatwood {
namespace {

constexpr std::string_view missing_kernel = "fatwood_missing_kernel";
constexpr std::string_view early_code_generation =
    "the compiler has a message, which with -flto it may not give before the link";

}  // namespace

SliceAttempt::SliceAttempt(Session& session, const Unit& unit, const slicer::Slice& slice, Cores& cores,
                           bool has_all_bodies)
    : session_(session),
      unit_(unit),
      slice_(slice),
      cores_(cores),
      has_all_bodies_(has_all_bodies),
      roots_(spelled_roots(session.request, unit.plan)),
      workspace_(session.scratch()) {}

Compiled SliceAttempt::run(const Cancellation& cancellation) {
  Compiled compiled;
  std::vector<Task> tasks = {{[&](const Cancellation& own) { compiled = run_all_steps(own); }}};
  // The steps come to need these, and would otherwise have to make them then.
  if (slice_.has_opening()) tasks.push_back({[&](const Cancellation& own) { static_cast<void>(opening_.text(own)); }});
  for (Core& core : cores_) {
    if (core.is_expected(slice_)) tasks.push_back({[&core](const Cancellation& own) { core.prepare(own); }});
  }
  tasks.size() == 1 ? tasks[0].work(cancellation) : TaskPool(tasks.size()).run(tasks, cancellation);
  if (unit_.plan.optimises_at_link && !compiled.result.printed.empty())
    throw Fallback(std::string(early_code_generation));
  if (const auto& mistake = devices_mistake_) {
    throw Mistake(mistake->view, without_repeats(compiled.result.printed, mistake->output) + mistake->output,
                  mistake->complaint);
  }
  for (const std::string& object : unit_.plan.objects) {
    if (workspace_.has(object)) compiled.result.outputs.push_back(digest_of(workspace_.content(object)));
  }
  ActionResult apart{.inputs = opening_.inputs()};
  for (const Core& core : cores_) core.add_to(apart);
  std::ranges::copy(apart.outputs, std::back_inserter(compiled.result.outputs));
  compiled.result.inputs.add(apart.inputs);
  // The host's compile comes last, and stands for those.
  if (!results_.empty()) results_.back().result.inputs.add(apart.inputs);
  return compiled;
}

Compiled SliceAttempt::run_all_steps(const Cancellation& cancellation) {
  for (std::size_t view = 0; view < unit_.views.size(); ++view) {
    workspace_.add(unit_.plan.views[view].file, [this, view] {
      std::string text = slice_.text(view);
      if (includes_in_assembly(text)) throw Fallback("its assembly code includes a file");
      return text;
    });
    if (unit_.plan.views[view].restored_file.empty()) continue;
    const RestoredParts parts = add_restored_view(session_, unit_, unit_.plan.views[view], workspace_, cancellation);
    if (view == 0) restored_parts_ = parts;
  }
  const bool is_cuda = unit_.source.language == Language::cuda;
  StepContext context{session_, unit_, workspace_, {}};
  context.hooks = {.filter = [this](const Step& step, std::string_view output) { return filter(step, output); },
                   .inspect =
                       [&](const Step& step) {
                         if (step.role == Role::assemble_device && is_cuda) note_module(step);
                         if (step.role == Role::separate_host) complete_separation(step, cancellation);
                         step.role == Role::insert_device ? check_kernels(step) : check_symbols(step, cancellation);
                       },
                   .fail = [this](const Step& step, const std::string& output) { fail(step, output); },
                   .shortcut = [&](const Step& step) { return find_shortcut(context, step); }};
  const auto give_files = [&] {
    for (const auto& [name, text] : unit_.plan.given_files) workspace_.give(name, text);
    unit_.report.kernels.clear();
    modules_.clear();
  };
  try {
    give_files();
    unit_.report.why_unsplit.clear();
    if (is_cuda) return compile_split(context, slice_, cancellation);
  } catch (const CannotSplit& reason) {
    give_files();
    unit_.report.why_unsplit = reason.what();
  }
  results_ = run_steps(context, unit_.plan.steps, cancellation);
  return sum_of(results_);
}

Shortcut SliceAttempt::find_shortcut(const StepContext& context, const Step& step) {
  if (step.role != Role::compile_host || !slice_.is_usual()) return {};
  if (slice_.has_opening()) {
    const auto [opening, rest] = split_after_opening(workspace_.content(step.inputs.back()));
    return with_precompiled_opening(context, step, std::string(opening), rest, is_library_);
  }
  auto parts = restored_parts_();
  if (!parts) return {};
  return with_precompiled_opening(context, step, std::move(parts->opening), parts->rest, is_library_);
}

void SliceAttempt::note_module(const Step& assembly) {
  DeviceModule module = module_of(assembly, session_, unit_, workspace_);
  const std::scoped_lock lock(mutex_);
  modules_.push_back(std::move(module));
}

// cudafe++ speaks of unused names only for the text that cicc lacks. It takes every initialiser to do nothing.
std::string SliceAttempt::filter(const Step& step, std::string_view output) {
  std::string kept = without_disuse(without_slicing_warnings(output, is_library_), [&](const Disuse& unused) {
    if (step.role != Role::separate_host) return false;
    const slicer::HostName kind = slice_.host_name_at(unused.file, unused.line, unused.name);
    if (kind == slicer::HostName::other) doubts_a_warning_ = true;
    return kind == slicer::HostName::in_every_view;
  });
  if (step.role == Role::separate_host || step.role == Role::compile_device) {
    const std::scoped_lock lock(mutex_);
    front_ends_outputs_[view_of(step, unit_.plan)] = kept;
  }
  return kept;
}

// They have run before any later step, and may have the only line of the source that is named.
std::string SliceAttempt::after_front_ends(const std::string& output) {
  const std::scoped_lock lock(mutex_);
  std::string all;
  for (const auto& [view, own] : front_ends_outputs_) all += without_repeats(own, all);
  return without_repeats(all, output) + output;
}

// Whether ptxas misses a function that the whole text lacks too.
bool SliceAttempt::is_defined_nowhere(const std::string& output) const {
  const std::size_t at = output.find("Unresolved extern function '");
  return at != std::string::npos && slice_.devices_have_all_definitions(std::string(split(output.substr(at), '\'')[1]));
}

void SliceAttempt::complete_separation(const Step& separation, const Cancellation& cancellation) {
  const std::string& file = separation.outputs[0];
  // The stub of a kernel template launches nothing unless a device's view has instantiated the same. That must show.
  std::string text = replace_all(workspace_.content(file), "{ ::cudaLaunchKernel(0, 0, 0, 0, 0, 0);}",
                                 fmt::format("{{ __asm__(\".globl {}\"); }}", missing_kernel));
  if (slice_.has_opening()) {
    const std::string_view opening = opening_.text(cancellation);
    workspace_.add(separated_opening, [opening] { return std::string(opening); });
    text = with_opening(opening, text);
  }
  workspace_.give(file, std::move(text));
}

// Neither the linker nor the loader would tell: a shared library may leave symbols undefined.
void SliceAttempt::check_symbols(const Step& step, const Cancellation& cancellation) {
  if (step.role != Role::compile_host && step.role != Role::compile_device && step.role != Role::compile_amd_device)
    return;
  if (makes_bitcode(step)) return;
  const std::string_view code = workspace_.content(step.outputs[0]);
  std::vector<std::string> undefined;
  try {
    undefined = step.role == Role::compile_device ? undefined_ptx_symbols(code) : undefined_elf_symbols(code);
  } catch (const Error& error) {
    throw Fallback(fmt::format("what {} made cannot be checked: {}", step.name, error.what()));
  }
  if (std::ranges::binary_search(undefined, missing_kernel)) {
    if (slice_.has_opening()) throw OpeningRefused();
    if (!has_all_bodies_ && !slice_.why_host_is_whole().empty()) throw BodyRefused();
    throw Fallback("its host code has a kernel that the device lacks");
  }
  if (step.role == Role::compile_host && !unit_.plan.optimises_at_link && contains(code, ".gnu.lto_.symtab")) {
    throw Fallback("the compiler puts off its work until the link");
  }
  const std::size_t view = step.role == Role::compile_host ? 0 : view_of(step, unit_.plan);
  if (!has_all_bodies_ && slicer::Slice::speaks_of_shells(code)) throw BodyRefused();
  std::vector<std::string> bodies = slice_.missing_bodies(view, undefined);
  std::vector<std::uint32_t> linked;
  for (Core& core : cores_) {
    if (step.role != Role::compile_host || bodies.empty()) break;
    std::ranges::copy(core.resolve(undefined, cancellation), std::back_inserter(linked));
    bodies = slice_.missing_bodies(view, undefined, linked);
  }
  if (bodies.empty()) {
    if (step.role != Role::compile_device)
      check_spellings(code, workspace_.content(step.inputs.back()), session_, unit_, slice_);
    return;
  }
  workspace_.withhold(step.outputs[0]);
  const std::scoped_lock lock(mutex_);
  missing_.insert(bodies.begin(), bodies.end());
}

// Clang's passes agree on a kernel's name only if they saw the same lambdas before it, and nothing would tell.
void SliceAttempt::check_kernels(const Step& insertion) const try {
  const bool are_linked = std::ranges::any_of(unit_.plan.steps, makes_bitcode);
  // Bitcode is checked once it has become machine code.
  std::vector<std::string_view> devices;
  if (are_linked) devices = object::code_objects_in(workspace_.content(insertion.inputs[0]));
  if (are_linked && devices.size() + 1 != unit_.views.size()) throw Fallback("its bundle lacks an architecture");
  for (const Step& step : unit_.plan.steps) {
    if (step.role != Role::compile_amd_device) continue;
    if (!are_linked) {
      devices.push_back(workspace_.content(step.outputs[0]));
      continue;
    }
    for (const std::string_view device : devices) {
      if (!undefined_elf_symbols(device).empty()) throw Fallback("its device code has an undefined symbol");
      check_spellings(device, workspace_.content(step.inputs.back()), session_, unit_, slice_);
    }
  }
  for (const std::string_view device : devices) {
    const auto stubs = object::stubs_without_kernels(workspace_.content(insertion.inputs.back()), device);
    if (!stubs.empty()) throw Fallback(fmt::format("a device's compile made no kernel for {}", stubs[0]));
  }
} catch (const Error& error) {
  throw Fallback(fmt::format("its device code cannot be checked: {}", error.what()));
}

std::optional<Mistake> SliceAttempt::mistake_in(const Step& step, const std::string& output) const {
  if (unit_.source.language == Language::hip) return std::nullopt;
  // ptxas judges what cicc has made, which is the same as of the whole text.
  if (step.role == Role::assemble_device) {
    const bool is_verdict = contains(output, "ptxas") && contains(output, " error") && !misses_a_body(output);
    return is_verdict || is_defined_nowhere(output) ? std::optional(Mistake(unit_.views.size() - 1, output, {}))
                                                    : std::nullopt;
  }
  if (step.role != Role::separate_host && step.role != Role::compile_device && step.role != Role::compile_host) {
    return std::nullopt;
  }
  auto complaint = read_complaint(output, is_library_);
  if (!complaint) return std::nullopt;
  // nvcc would not come as far as to warn of what is unused.
  const auto is_early = [&](const Disuse&) { return step.role == Role::separate_host; };
  return Mistake(step.role == Role::compile_device ? view_of(step, unit_.plan) : 0, without_disuse(output, is_early),
                 std::move(*complaint));
}

void SliceAttempt::fail(const Step& step, const std::string& output) {
  if (unit_.plan.optimises_at_link) throw Fallback(std::string(early_code_generation));
  if (!has_all_bodies_ && slicer::Slice::speaks_of_shells(output)) throw BodyRefused();
  std::optional<Mistake> mistake = mistake_in(step, output);
  // cudafe++ would have spoken first, had it been given the libraries' bodies.
  if (slice_.has_opening() && (step.role == Role::compile_host || (step.role == Role::separate_host && !mistake))) {
    throw OpeningRefused();
  }
  if (mistake && step.role != Role::compile_device) {
    if (step.role != Role::separate_host) mistake->output = after_front_ends(mistake->output);
    throw std::move(*mistake);
  }
  const std::scoped_lock lock(mutex_);
  // cudafe++ speaks first, and it has all of the host's code.
  if (mistake) {
    if (!devices_mistake_ || mistake->view < devices_mistake_->view) devices_mistake_ = std::move(mistake);
    throw StepDropped();
  }
  if (unit_.report.sliced_output.empty()) unit_.report.sliced_output = output;
  if (!has_all_bodies_ && misses_a_body(output)) throw BodyRefused();
  throw Fallback(fmt::format("the step '{}' failed on the sliced text", step.name));
}

}  // namespace fatwood
