// The PTX that is compared is the product's own, and AMD's code is compiled as that is, with a section per piece. The
// host's code is compiled once more for the purpose, without optimisation: slicing can only change what the front end
// makes of the text, and that then shows undisturbed.

#include "build/verify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "object/compare.h"
#include "object/symbols.h"

namespace fatwood {
namespace {

using TextOfView = std::function<std::string(std::size_t view)>;

class DoesNotCompile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What the later steps do depends on these outputs alone.
bool makes_code(const Step& step) {
  return step.role == Role::compile_host || step.role == Role::compile_device || step.role == Role::compile_amd_device;
}

// Libraries define empty objects for the device, such as cuda::std::begin, and the stub registers each with the runtime
// even if nothing uses it. One that a kernel does use still shows in the PTX.
std::string without_empty_objects(std::string_view stub) {
  std::string rest;
  for (std::size_t start = 0; (start = stub.find("__cudaRegisterVariable(")) != std::string_view::npos;) {
    const std::string_view call = stub.substr(start, stub.find(';', start) - start);
    rest += stub.substr(0, start);
    if (!contains(call, "_INTERNAL_") || !call.ends_with(", 0, 1UL, 0, 0)")) rest += call;
    stub.remove_prefix(start + call.size());
  }
  return rest.append(stub);
}

void tidy_stub(Workspace& workspace, const Step& step) {
  if (step.role != Role::compile_device) return;
  const std::string& stub = step.outputs.at(1);
  workspace.add(stub, [text = without_empty_objects(workspace.content(stub))] { return text; });
}

enum class Exceptions : std::uint8_t { handled, ignored };

class Verifier {
 public:
  Verifier(Session& session, const Unit& unit, const Workspace& product, const Cancellation& cancellation,
           Exceptions exceptions)
      : session_(session), unit_(unit), product_(product), cancellation_(cancellation), exceptions_(exceptions) {}

  // Empty if the code is the same.
  std::string find_differences() {
    try {
      compile_slice();
    } catch (const DoesNotCompile& failure) {
      return fmt::format("The slice cannot be compiled for the comparison:\n{}", failure.what());
    }
    try {
      compile(whole_, "verify ", [this](std::size_t view) { return unit_.views[view].text; });
    } catch (const DoesNotCompile& failure) {
      return fmt::format("The slice compiles, and the whole text does not:\n{}", failure.what());
    }
    std::string details = compare(object::Tolerance::none);
    if (details.empty() || !unit_.plan.host_is_clang || exceptions_ == Exceptions::ignored) return details;
    // Clang leaves out the clean-up around a call if it has already compiled the callee and found that it cannot throw.
    // Unused code changes that order, and no flag turns the inference off.
    details = compare(object::Tolerance::added_code);
    may_be_clean_up_ = details.empty();
    return details;
  }

  // Whether a difference was let pass, which holds only if the code is equal with exceptions ignored.
  [[nodiscard]] bool may_be_clean_up() const { return may_be_clean_up_; }

 private:
  [[nodiscard]] std::string compare(object::Tolerance tolerance) const {
    std::string details;
    for (const Step& step : unit_.plan.steps) {
      if (!makes_code(step)) continue;
      details += compare_outputs(step, step.role == Role::compile_host ? tolerance : object::Tolerance::none);
    }
    return details;
  }

  void compile_slice() {
    const auto text = [this](std::size_t view) { return std::string(product_.content(unit_.plan.views[view].file)); };
    try {
      compile(sliced_, "verify sliced ", text);
    } catch (const DoesNotCompile&) {
      fold_constants_ = true;
      compile(sliced_, "verify sliced ", text);
    }
  }

  [[nodiscard]] Arguments comparable_flags(const Step& step) const {
    if (unit_.source.language != Language::hip) {
      return object::flags_for_comparable_objects(unit_.plan.host_is_clang, fold_constants_);
    }
    // These steps do not go through Clang's driver.
    Arguments flags = {"-ffunction-sections", "-fdata-sections", "-w"};
    if (step.role == Role::compile_amd_device) return flags;
    flags.insert(flags.end(), {"-msave-temp-labels", "-fno-inline", fold_constants_ ? "-O1" : "-O0"});
    return flags;
  }

  void compile(Workspace& workspace, std::string_view label, const TextOfView& text_of) {
    Unit unit = unit_;
    std::erase_if(unit.plan.steps,
                  [](const Step& step) { return !makes_code(step) && step.role != Role::separate_host; });
    for (Step& step : unit.plan.steps) {
      step.name.insert(
          0, exceptions_ == Exceptions::ignored ? fmt::format("{}without clean-up ", label) : std::string(label));
      if (step.role != Role::compile_host && step.role != Role::compile_amd_device) continue;
      Arguments flags = comparable_flags(step);
      if (exceptions_ == Exceptions::ignored && step.role == Role::compile_host)
        flags.emplace_back("-fignore-exceptions");
      append(step.arguments, flags);
      step.meaning = Hasher().add(step.meaning).add(flags).finish();
    }
    for (std::size_t view = 0; view < unit.views.size(); ++view) {
      workspace.add(unit.plan.views[view].file, [text_of, view] { return text_of(view); });
    }
    // Without warnings, the stored results also serve text that has moved.
    const StepHooks hooks{
        .filter = [](std::string_view output) { return std::string(contains(output, "error") ? output : ""); },
        .inspect = [&](const Step& step) { tidy_stub(workspace, step); },
        .fail =
            [](const Step& step, const std::string& output) {
              throw DoesNotCompile(fmt::format("the step '{}' failed.\n{}", step.name, output));
            }};
    static_cast<void>(run_steps(session_, unit, workspace, hooks, cancellation_));
  }

  [[nodiscard]] std::vector<std::string> compare_objects(const std::string& file, object::Tolerance tolerance) const {
    object::CodeGraph whole = object::graph_of_elf(whole_.content(file));
    const object::CodeGraph sliced = object::graph_of_elf(sliced_.content(file));
    // The optimiser may have removed every call of a function whose body was stripped. Then it is not missed.
    std::vector<std::string> unneeded;
    std::ranges::set_difference(undefined_elf_symbols(sliced_.content(file)),
                                undefined_elf_symbols(product_.content(file)), std::back_inserter(unneeded));
    for (object::CodeGraph::Piece& piece : whole.pieces) {
      if (!piece.is_named || piece.is_root || !std::ranges::binary_search(unneeded, piece.name)) continue;
      piece = *std::ranges::find(sliced.pieces, piece.name, &object::CodeGraph::Piece::name);
    }
    return object::differences(whole, sliced, tolerance);
  }

  [[nodiscard]] std::string compare_outputs(const Step& step, object::Tolerance tolerance) const {
    constexpr std::size_t most_listed = 8;
    const std::string& file = step.outputs[0];
    const bool is_elf = step.role != Role::compile_device;
    const std::string_view whole = whole_.content(file);
    const std::string_view sliced = (is_elf ? sliced_ : product_).content(file);
    const std::vector<std::string> found =
        is_elf ? compare_objects(file, tolerance)
               : object::differences(object::graph_of_ptx(whole), object::graph_of_ptx(sliced));
    if (found.empty()) return {};
    const std::span listed(found.data(), std::min(found.size(), most_listed));
    return fmt::format("After the step '{}':\n  {}\n{}  The whole build is {}\n  The sliced build is {}\n", step.name,
                       fmt::join(listed, "\n  "),
                       found.size() > most_listed ? fmt::format("  and {} more\n", found.size() - most_listed) : "",
                       session_.store.blob_path(digest_of(whole)).native(),
                       session_.store.blob_path(digest_of(sliced)).native());
  }

  Session& session_;
  const Unit& unit_;
  const Workspace& product_;
  const Cancellation& cancellation_;
  Exceptions exceptions_;
  Workspace sliced_{session_.scratch()};
  Workspace whole_{session_.scratch()};
  bool fold_constants_ = false;
  bool may_be_clean_up_ = false;
};

}  // namespace

void verify_against_whole(Session& session, const Unit& unit, const Workspace& sliced, Compiled& result,
                          const Cancellation& cancellation) {
  Verifier verifier(session, unit, sliced, cancellation, Exceptions::handled);
  std::string details = verifier.find_differences();
  if (verifier.may_be_clean_up()) {
    details = Verifier(session, unit, sliced, cancellation, Exceptions::ignored).find_differences();
  }
  unit.report.verdict = details.empty() ? "same" : "different";
  if (!details.empty()) unit.report.sliced_output = details;
  if (!details.empty()) result.entry.inputs.distrust("its code differs from that of the whole text");
  result.ran = true;
}

void raise_differences(const std::vector<UnitReport>& units) {
  std::string message;
  for (const UnitReport& unit : units) {
    if (unit.verdict != "different") continue;
    message +=
        fmt::format("FATWOOD_VERIFY: slicing changes the code of {}.\n{}", unit.source.native(), unit.sliced_output);
  }
  if (message.empty()) return;
  throw Error(ErrorKind::build_failed,
              message + "This is a fault in fatwood. Set FATWOOD_SLICE=0 to build without slicing.\n");
}

}  // namespace fatwood
