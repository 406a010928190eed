#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "build/compile.h"
#include "build/diagnostics.h"
#include "build/needed_bodies.h"
#include "build/restored_view.h"
#include "build/spellings.h"
#include "build/text_keys.h"
#include "build/verify.h"
#include "object/hip_object.h"
#include "object/symbols.h"

namespace fatwood {
namespace {

// After so many corrected guesses the slice gets every body that it declares.
constexpr int most_guesses = 2;
constexpr std::string_view missing_kernel = "fatwood_missing_kernel";

std::size_t count_word(std::string_view text, std::string_view word) {
  const auto is_word_part = [&](std::size_t position) {
    return position < text.size() &&
           (text[position] == '_' || std::isalnum(static_cast<unsigned char>(text[position])));
  };
  std::size_t count = 0;
  for (std::size_t found = text.find(word); found != std::string_view::npos; found = text.find(word, found + 1)) {
    count += is_word_part(found - 1) || is_word_part(found + word.size()) ? 0 : 1;
  }
  return count;
}

// A compiler has met a stripped body with an error, as GCC does for a template that is given a local type.
struct BodyRefused : std::exception {};

// One try with the slice as it stands.
class Round {
 public:
  Round(Session& session, const Unit& unit, const slicer::Slice& slice, bool has_all_bodies)
      : session_(session),
        unit_(unit),
        slice_(slice),
        has_all_bodies_(has_all_bodies),
        roots_(spelled_roots(session.request, unit.plan)),
        workspace_(session.scratch()) {}

  Compiled run(const Cancellation& cancellation) {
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
        .filter = [this](std::string_view output) { return without_slicing_warnings(output, is_library_); },
        .inspect =
            [this](const Step& step) { step.role == Role::insert_device ? check_kernels(step) : check_symbols(step); },
        .fail = [this](const Step& step, const std::string& output) { fail(step, output); },
        .kernels_are_checked_elsewhere = slice_.kernels_read_alike()};
    Compiled result = run_steps(session_, unit_, workspace_, hooks, cancellation);
    if (session_.options.verify && missing_.empty()) {
      verify_against_plain(session_, unit_, slice_, workspace_, result, cancellation);
    }
    return result;
  }

  [[nodiscard]] std::vector<std::string> missing_bodies() const { return {missing_.begin(), missing_.end()}; }

 private:
  // For a step that reads a view itself.
  [[nodiscard]] std::size_t view_of(const Step& step) const {
    return std::ranges::find(unit_.plan.views, step.inputs.back(), &View::file) - unit_.plan.views.begin();
  }

  // The stub of a kernel template launches nothing unless a device's view has instantiated the same. That is made to
  // show.
  void mark_empty_launches(const Step& separation) {
    const std::string& file = separation.outputs[0];
    workspace_.add(file,
                   [text = replace_all(workspace_.content(file), "{ ::cudaLaunchKernel(0, 0, 0, 0, 0, 0);}",
                                       fmt::format("{{ __asm__(\".globl {}\"); }}", missing_kernel))] { return text; });
  }

  // Neither the linker nor the loader would tell: a shared library may leave symbols undefined.
  void check_symbols(const Step& step) {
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
  void check_kernels(const Step& insertion) const {
    for (const Step& step : unit_.plan.steps) {
      if (step.role != Role::compile_amd_device) continue;
      const auto stubs = object::stubs_without_kernels(workspace_.content(insertion.inputs.back()),
                                                       workspace_.content(step.outputs[0]));
      if (!stubs.empty()) throw Fallback(fmt::format("the step '{}' made no kernel for {}", step.name, stubs[0]));
    }
  }

  [[noreturn]] void fail(const Step& step, const std::string& output) {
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

  Session& session_;
  const Unit& unit_;
  const slicer::Slice& slice_;
  bool has_all_bodies_;
  std::vector<std::string> roots_;
  IsLibrary is_library_ = [this](std::string_view file) { return is_library_file(file, unit_, roots_); };
  Workspace workspace_;
  std::mutex mutex_;
  std::set<std::string> missing_;
};

// Runs the slicer's part in its turn, as a step of the unit.
template <typename Work>
auto timed_slicing(Session& session, const Unit& unit, const std::string& name, const Cancellation& cancellation,
                   const Work& work) {
  std::uint64_t bytes = 0;
  for (const Preprocessed& view : unit.views) bytes += view.text.size();
  const Scheduler::Slot slot = session.scheduler.admit({.urgency = 1e5, .memory = 10 * bytes}, cancellation);
  const double start = session.journal.seconds();
  auto result = work();
  session.journal.add_step(unit.report.steps, {name, start, session.journal.seconds() - start});
  return result;
}

std::string widening_reason(const std::vector<std::string>& bodies) {
  if (bodies.empty()) return "the compiler refused a function without its body";
  constexpr std::size_t most_named = 5;
  const std::span named(bodies.data(), std::min(bodies.size(), most_named));
  const std::string others = bodies.size() > most_named ? fmt::format(" and {} more", bodies.size() - most_named) : "";
  return fmt::format("it needs the bodies of {}{}", fmt::join(named, ", "), others);
}

Compiled slice_and_widen(Session& session, const Unit& unit, const Cancellation& cancellation) {
  slicer::Slice slice = timed_slicing(session, unit, "slice", cancellation, [&] { return slice_unit(session, unit); });
  std::vector<std::string> restored;
  bool has_all_bodies = false;
  for (int widenings = 0;; ++widenings) {
    const slicer::Statistics statistics = slice.statistics();
    unit.report.tokens = statistics.tokens;
    unit.report.kept_tokens = statistics.kept_tokens;
    Round round(session, unit, slice, has_all_bodies);
    std::vector<std::string> bodies;
    try {
      Compiled result = round.run(cancellation);
      bodies = round.missing_bodies();
      if (bodies.empty()) {
        result.entry.mode = widenings == 0 ? Mode::sliced : Mode::widened;
        if (widenings > 0) unit.report.reason = widening_reason(restored);
        return result;
      }
      remember_needed_bodies(session, unit, bodies);
      if (has_all_bodies) throw Fallback("even with every body " + widening_reason(bodies));
      restored.insert(restored.end(), bodies.begin(), bodies.end());
      has_all_bodies = widenings == most_guesses;
    } catch (const BodyRefused&) {
      has_all_bodies = true;
    }
    timed_slicing(session, unit, "widen", cancellation, [&] {
      has_all_bodies ? slice.widen_fully() : slice.widen(bodies);
      return true;
    });
  }
}

}  // namespace

Compiled fall_back(Session& session, const Unit& unit, const std::string& reason, const Cancellation& cancellation) {
  unit.report.mode = Mode::plain;
  unit.report.reason = reason;
  session.journal.log(fmt::format("Compiling {} whole, as {}", unit.source.path.native(), reason));
  return compile_plain(session, unit, cancellation);
}

Compiled compile_sliced(Session& session, const Unit& unit, const Cancellation& cancellation) {
  try {
    Compiled result = slice_and_widen(session, unit, cancellation);
    std::string earlier = unit.plan.remarks;
    for (const Preprocessed& view : unit.views) earlier += view.diagnostics;
    result.entry.warnings.insert(0, without_repeats(earlier, result.entry.warnings));
    return result;
  } catch (const DoubtfulSpelling& doubt) {
    Compiled result = fall_back(session, unit, doubt.what(), cancellation);
    if (const auto object = session.store.read_blob(result.entry.outputs.at(0)))
      doubt.learn_from(object->text(), session);
    return result;
  } catch (const slicer::Refusal& refusal) {
    throw Fallback(fmt::format("the slicer refused: {}", refusal.what()));
  } catch (const std::logic_error& fault) {
    throw Fallback(fmt::format("the slicer failed: {}", fault.what()));
  }
}

}  // namespace fatwood
