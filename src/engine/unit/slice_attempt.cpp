#include "engine/unit/slice_attempt.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cpp_text.h"
#include "base/text.h"
#include "engine/kernels/device_code.h"
#include "engine/kernels/split.h"
#include "engine/steps/text_keys.h"
#include "engine/unit/restored_view.h"
#include "engine/unit/spellings.h"
#include "object/hip_object.h"
#include "object/symbols.h"

namespace fatwood {
namespace {

constexpr std::string_view missing_kernel = "fatwood_missing_kernel";

std::size_t count_word(std::string_view text, std::string_view word) {
  const auto is_word_part = [&](std::size_t position) {
    return position < text.size() && is_word_character(text[position]);
  };
  std::size_t count = 0;
  for (std::size_t found = text.find(word); found != std::string_view::npos; found = text.find(word, found + 1)) {
    count += is_word_part(found - 1) || is_word_part(found + word.size()) ? 0 : 1;
  }
  return count;
}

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
  const StepHooks hooks{
      .filter = [this](const Step& step, std::string_view output) { return filter(step, output); },
      .inspect =
          [this](const Step& step) { step.role == Role::insert_device ? check_kernels(step) : check_symbols(step); },
      .fail = [this](const Step& step, const std::string& output) { fail(step, output); },
      .kernels_are_checked_elsewhere = slice_.kernels_read_alike() && unit_.source.language == Language::cuda &&
                                       !slice_.kernels(1, false).may_have_unused_template()};
  const StepContext context{session_, unit_, workspace_, hooks};
  const auto give_files = [&] {
    for (const auto& [name, text] : unit_.plan.given_files) workspace_.give(name, text);
    unit_.report.kernels.clear();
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

// What is made of a view has a prefix before that name.
std::size_t SliceAttempt::view_of(const Step& step) const {
  const auto is_read = [&](const View& view) { return step.inputs.back().ends_with(view.file); };
  return std::ranges::find_if(unit_.plan.views, is_read) - unit_.plan.views.begin();
}

// cudafe++ speaks of unused names only for the text that cicc lacks. It takes a class's constructor to do nothing.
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
  if (std::ranges::binary_search(undefined, missing_kernel))
    throw Fallback("its host code has a kernel that the device lacks");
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

void SliceAttempt::fail(const Step& step, const std::string& output) {
  // Only nvcc's front ends, which read preprocessed text anyway, say the same as in a plain compile.
  const bool front_end = step.role == Role::separate_host || step.role == Role::compile_device;
  const auto may_be_cut = [&](std::string_view name) {
    const std::size_t view = view_of(step);
    return count_word(unit_.views.at(view).text, name) != count_word(workspace_.content(step.inputs.back()), name);
  };
  if (front_end && is_users_error(output, is_library_, may_be_cut)) throw Error(ErrorKind::build_failed, output);
  const std::scoped_lock lock(mutex_);
  if (unit_.report.sliced_output.empty()) unit_.report.sliced_output = output;
  if (!has_all_bodies_ && misses_a_body(output)) throw BodyRefused();
  throw Fallback(fmt::format("the step '{}' failed on the sliced text", step.name));
}

}  // namespace fatwood
