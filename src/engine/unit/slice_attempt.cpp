#include "engine/unit/slice_attempt.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "engine/kernels/device_code.h"
#include "engine/kernels/split.h"
#include "engine/steps/text_keys.h"
#include "engine/unit/mistakes.h"
#include "engine/unit/restored_view.h"
#include "engine/unit/spellings.h"
#include "object/hip_object.h"
#include "object/symbols.h"

namespace fatwood {
namespace {

constexpr std::string_view missing_kernel = "fatwood_missing_kernel";

}  // namespace

SliceAttempt::SliceAttempt(Session& session, const Unit& unit, const slicer::Slice& slice, bool has_all_bodies)
    : session_(session),
      unit_(unit),
      slice_(slice),
      has_all_bodies_(has_all_bodies),
      roots_(spelled_roots(session.request, unit.plan)),
      workspace_(session.scratch()) {}

Compiled SliceAttempt::run(const Cancellation& cancellation) {
  Compiled compiled = run_all_steps(cancellation);
  if (const auto& mistake = devices_mistake_) {
    throw Mistake(mistake->view, without_repeats(compiled.result.printed, mistake->output) + mistake->output,
                  mistake->complaint);
  }
  for (const std::string& object : unit_.plan.objects) {
    if (workspace_.has(object)) compiled.result.outputs.push_back(digest_of(workspace_.content(object)));
  }
  return compiled;
}

Compiled SliceAttempt::run_all_steps(const Cancellation& cancellation) {
  for (std::size_t view = 0; view < unit_.views.size(); ++view) {
    workspace_.add(unit_.plan.views[view].file, [this, view] {
      std::string text = slice_.text(view);
      if (includes_in_assembly(text)) throw Fallback("its assembly code includes a file");
      return text;
    });
    if (!unit_.plan.views[view].restored_file.empty()) {
      add_restored_view(session_, unit_, unit_.plan.views[view], workspace_, cancellation);
    }
  }
  const StepHooks hooks{.filter = [this](const Step& step, std::string_view output) { return filter(step, output); },
                        .inspect =
                            [this](const Step& step) {
                              if (step.role == Role::assemble_device && unit_.source.language == Language::cuda)
                                note_module(step);
                              step.role == Role::insert_device ? check_kernels(step) : check_symbols(step);
                            },
                        .fail = [this](const Step& step, const std::string& output) { fail(step, output); },
                        .kernels_are_checked_elsewhere = slice_.kernels_read_alike() &&
                                                         unit_.source.language == Language::cuda &&
                                                         !slice_.kernels(1, false).may_have_unused_template()};
  const StepContext context{session_, unit_, workspace_, hooks};
  const auto give_files = [&] {
    for (const auto& [name, text] : unit_.plan.given_files) workspace_.give(name, text);
    unit_.report.kernels.clear();
    modules_.clear();
  };
  try {
    give_files();
    unit_.report.why_unsplit.clear();
    if (unit_.source.language == Language::cuda) return compile_split(context, slice_, cancellation);
  } catch (const CannotSplit& reason) {
    give_files();
    unit_.report.why_unsplit = reason.what();
  }
  return sum_of(run_steps(context, unit_.plan.steps, cancellation));
}

void SliceAttempt::note_module(const Step& assembly) {
  DeviceModule module{.architecture = assembly.name.substr(assembly.name.rfind(' ') + 1),
                      .assembler = assembly.arguments,
                      .ptx = session_.store.put_blob(workspace_.content(assembly.inputs.back()))};
  std::erase_if(module.assembler, [](const std::string& word) { return word == "-o" || contains(word, scratch_mark); });
  const auto program = find_program(module.assembler[0], unit_.plan.environment, session_.request.working_directory);
  if (program) module.assembler[0] = *program;
  const std::scoped_lock lock(mutex_);
  modules_.push_back(std::move(module));
}

// What is made of a view has a prefix before that name.
std::size_t SliceAttempt::view_of(const Step& step) const {
  const auto is_read = [&](const View& view) { return step.inputs.back().ends_with(view.file); };
  return std::ranges::find_if(unit_.plan.views, is_read) - unit_.plan.views.begin();
}

// cudafe++ speaks of unused names only for the text that cicc lacks. It takes every initialiser to do nothing.
std::string SliceAttempt::filter(const Step& step, std::string_view output) {
  return without_disuse(without_slicing_warnings(output, is_library_), [&](const Disuse& unused) {
    if (step.role != Role::separate_host) return false;
    const slicer::HostName kind = slice_.host_name_at(unused.file, unused.line, unused.name);
    if (kind == slicer::HostName::other) doubts_a_warning_ = true;
    return kind == slicer::HostName::in_every_view;
  });
}

// The stub of a kernel template launches nothing unless a device's view has instantiated the same. That is made to
// show.
void SliceAttempt::mark_empty_launches(const Step& separation) {
  const std::string& file = separation.outputs[0];
  workspace_.give(file, replace_all(workspace_.content(file), "{ ::cudaLaunchKernel(0, 0, 0, 0, 0, 0);}",
                                    fmt::format("{{ __asm__(\".globl {}\"); }}", missing_kernel)));
}

// Neither the linker nor the loader would tell: a shared library may leave symbols undefined.
void SliceAttempt::check_symbols(const Step& step) {
  if (step.role == Role::separate_host) return mark_empty_launches(step);
  if (step.role != Role::compile_host && step.role != Role::compile_device && step.role != Role::compile_amd_device)
    return;
  const std::string_view code = workspace_.content(step.outputs[0]);
  std::vector<std::string> undefined;
  try {
    undefined = step.role == Role::compile_device ? undefined_ptx_symbols(code) : undefined_elf_symbols(code);
  } catch (const Error& error) {
    throw Fallback(fmt::format("what {} made cannot be checked: {}", step.name, error.what()));
  }
  if (std::ranges::binary_search(undefined, missing_kernel)) {
    if (!has_all_bodies_ && !slice_.why_host_is_whole().empty()) throw BodyRefused();
    throw Fallback("its host code has a kernel that the device lacks");
  }
  if (step.role == Role::compile_host && contains(code, ".gnu.lto_.symtab")) {
    throw Fallback("the compiler puts off its work until the link");
  }
  const std::vector<std::string> bodies =
      slice_.missing_bodies(step.role == Role::compile_host ? 0 : view_of(step), undefined);
  if (bodies.empty()) {
    const View& view = unit_.plan.views[step.role == Role::compile_host ? 0 : view_of(step)];
    if (step.role != Role::compile_device)
      check_spellings(code, workspace_.content(view.file), session_, unit_, slice_);
    return;
  }
  workspace_.withhold(step.outputs[0]);
  const std::scoped_lock lock(mutex_);
  missing_.insert(bodies.begin(), bodies.end());
}

// Clang's passes agree on a kernel's name only if they saw the same lambdas before it, and nothing would tell.
void SliceAttempt::check_kernels(const Step& insertion) const {
  for (const Step& step : unit_.plan.steps) {
    if (step.role != Role::compile_amd_device) continue;
    const auto stubs =
        object::stubs_without_kernels(workspace_.content(insertion.inputs.back()), workspace_.content(step.outputs[0]));
    if (!stubs.empty()) throw Fallback(fmt::format("the step '{}' made no kernel for {}", step.name, stubs[0]));
  }
}

std::optional<Mistake> SliceAttempt::mistake_in(const Step& step, const std::string& output) const {
  if (unit_.source.language == Language::hip) return std::nullopt;
  // ptxas judges what cicc has made, which is the same as of the whole text.
  if (step.role == Role::assemble_device) {
    const bool is_verdict = contains(output, "ptxas") && contains(output, " error") && !misses_a_body(output);
    return is_verdict ? std::optional(Mistake(unit_.views.size() - 1, output, {})) : std::nullopt;
  }
  if (step.role != Role::separate_host && step.role != Role::compile_device && step.role != Role::compile_host) {
    return std::nullopt;
  }
  auto complaint = read_complaint(output, is_library_);
  if (!complaint) return std::nullopt;
  // nvcc would not come as far as to warn of what is unused.
  const auto is_early = [&](const Disuse&) { return step.role == Role::separate_host; };
  return Mistake(step.role == Role::compile_device ? view_of(step) : 0, without_disuse(output, is_early),
                 std::move(*complaint));
}

void SliceAttempt::fail(const Step& step, const std::string& output) {
  std::optional<Mistake> mistake = mistake_in(step, output);
  if (mistake && step.role != Role::compile_device) throw std::move(*mistake);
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
