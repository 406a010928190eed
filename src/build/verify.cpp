#include "build/verify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "object/compare.h"

namespace fatwood {
namespace {

// What the later steps do depends on these outputs alone.
bool makes_code(const Step& step) { return step.role == Role::compile_host || step.role == Role::compile_device; }

class WholeFails : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string without_remark(std::string_view output) {
  std::string rest;
  while (!output.empty()) {
    if (const std::string_view line = take_line(output); !contains(line, object::remark_on_flags)) rest += line;
  }
  return rest;
}

void compile_whole_text(Session& session, const Unit& unit, Workspace& workspace, const Cancellation& cancellation) {
  Unit whole = unit;
  std::erase_if(whole.plan.steps,
                [](const Step& step) { return !makes_code(step) && step.role != Role::separate_host; });
  for (Step& step : whole.plan.steps) step.name.insert(0, "verify ");
  for (std::size_t view = 0; view < unit.views.size(); ++view) {
    workspace.add(unit.plan.views[view].file, [&unit, view] { return unit.views[view].text; });
  }
  // Without warnings, the stored results also serve text that has moved.
  const StepHooks hooks{
      .filter = [](std::string_view output) { return std::string(contains(output, "error") ? output : ""); },
      .inspect = [](const Step&) {},
      .fail =
          [](const Step&, const std::string& output) {
            throw WholeFails("The slice compiles, and the whole text does not:\n" + without_remark(output));
          }};
  static_cast<void>(run_steps(session, whole, workspace, hooks, cancellation));
}

std::string compare_outputs(const Store& store, const Step& step, std::string_view whole, std::string_view sliced) {
  constexpr std::size_t most_listed = 8;
  const auto graph_of = step.role == Role::compile_host ? object::graph_of_elf : object::graph_of_ptx;
  const std::vector<std::string> found = object::differences(graph_of(whole), graph_of(sliced));
  if (found.empty()) return {};
  const std::span listed(found.data(), std::min(found.size(), most_listed));
  return fmt::format("After the step '{}':\n  {}\n{}  The whole build is {}\n  The sliced build is {}\n", step.name,
                     fmt::join(listed, "\n  "),
                     found.size() > most_listed ? fmt::format("  and {} more\n", found.size() - most_listed) : "",
                     store.blob_path(digest_of(whole)).native(), store.blob_path(digest_of(sliced)).native());
}

}  // namespace

void make_comparable(UnitPlan& plan) {
  const Arguments flags = object::flags_for_comparable_objects(plan.host_is_clang);
  for (Step& step : plan.steps) {
    if (step.role != Role::compile_host) continue;
    step.arguments.insert(step.arguments.end(), flags.begin(), flags.end());
    step.meaning = Hasher().add(step.meaning).add(flags).finish();
  }
}

void verify_against_whole(Session& session, const Unit& unit, const Workspace& sliced, Compiled& result,
                          const Cancellation& cancellation) {
  std::string details;
  try {
    Workspace whole(session.scratch());
    compile_whole_text(session, unit, whole, cancellation);
    for (const Step& step : unit.plan.steps) {
      if (!makes_code(step)) continue;
      details += compare_outputs(session.store, step, whole.content(step.outputs[0]), sliced.content(step.outputs[0]));
    }
  } catch (const WholeFails& failure) {
    details = failure.what();
  }
  unit.report.verdict = details.empty() ? "same" : "different";
  if (!details.empty()) unit.report.sliced_output = details;
  result.entry.warnings = without_remark(result.entry.warnings);
  result.trusted &= details.empty();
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
