// A step's key leaves out what cannot change its outputs: where the sources stand and, for the host's steps, the bodies
// of kernels. So an edit to a comment or a kernel, or a moved tree, repeats only the steps that it has to. Warnings do
// name places, so an entry that has any is used only for exactly the same input.

#include "build/steps.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "build/rules.h"
#include "build/text_keys.h"
#include "deps/record.h"
#include "object/hip_object.h"
#include "schedule/tasks.h"
#include "toolchain/hip.h"
#include "toolchain/nvcc.h"

namespace fatwood {
namespace {

bool reads_code(Role role) {
  return role == Role::separate_host || role == Role::compile_device || role == Role::compile_host ||
         role == Role::compile_amd_device;
}

struct StepKeys {
  Digest key;
  Digest exact;
};

struct Outcome {
  Compiled result;
  bool approximate = false;  // it came from the store, for an input that stood elsewhere
};

class StepRunner {
 public:
  StepRunner(Session& session, const Unit& unit, Workspace& workspace, const StepHooks& hooks, bool exact_only)
      : session_(session),
        unit_(unit),
        steps_(unit.plan.steps),
        workspace_(workspace),
        hooks_(hooks),
        exact_only_(exact_only),
        needs_(prerequisites(steps_)),
        outcomes_(steps_.size()) {}

  void run(const Cancellation& cancellation) {
    std::vector<Task> tasks;
    tasks.reserve(steps_.size());
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      tasks.push_back({[this, index](const Cancellation& own) { settle(index, own); }, needs_[index]});
    }
    run_tasks(tasks, cancellation);
  }

  // Whether a step warned about text whose line markers are those of an earlier build.
  [[nodiscard]] bool has_misplaced_warnings() const {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const bool warned = steps_[index].role == Role::compile_host && !outcomes_[index].result.entry.warnings.empty();
      if (warned && std::ranges::any_of(needs_[index], [&](auto need) { return outcomes_[need].approximate; })) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] Compiled total() const {
    Compiled all;
    for (const Outcome& outcome : outcomes_) {
      const Entry& entry = outcome.result.entry;
      all.entry.warnings += entry.warnings;
      all.entry.inputs.add(entry.inputs);
      all.ran |= outcome.result.ran;
    }
    for (const std::string& object : unit_.plan.objects) {
      if (workspace_.has(object)) all.entry.outputs.push_back(digest_of(workspace_.content(object)));
    }
    return all;
  }

 private:
  void settle(std::size_t index, const Cancellation& cancellation) {
    const Step& step = steps_[index];
    if (!std::ranges::all_of(step.inputs, [&](const std::string& name) { return workspace_.has(name); })) return;
    if (step.role == Role::insert_device) return insert_fat_binary(step);
    const StepKeys keys = keys_of(step);
    if (!recall(index, keys)) {
      const FileLock lock = session_.lock(keys.key, "compiling the same code", cancellation);
      if (!recall(index, keys)) execute(index, keys, cancellation);
    }
    hooks_.inspect(step);
  }

  // Quicker than looking it up.
  void insert_fat_binary(const Step& step) {
    hooks_.inspect(step);
    std::string joined;
    try {
      joined = object::with_fat_binary(workspace_.content(main_input(step)), fat_binary_placeholder,
                                       workspace_.content(step.inputs[0]));
    } catch (const Error& error) {
      throw Fallback(error.what());
    }
    session_.store.put_blob(joined);
    workspace_.add(step.outputs[0], [text = std::move(joined)] { return text; });
  }

  [[nodiscard]] bool positions_matter(const Step& step) const {
    return step.positions_matter || (reads_code(step.role) && observes_positions(workspace_.content(main_input(step)),
                                                                                 unit_.plan.host_is_clang));
  }

  static const std::string& main_input(const Step& step) { return step.inputs.back(); }

  [[nodiscard]] StepKeys keys_of(const Step& step) const {
    const Positions positions = positions_matter(step) ? Positions::kept : Positions::dropped;
    const Digest place = Hasher().add(step.arguments).add(session_.request.working_directory.native()).finish();
    Hasher key;
    Hasher exact;
    key.add(rules_digest()).add(step.meaning).add(digest_of(tool_variables(session_.request.environment)));
    if (positions == Positions::kept) key.add(place);
    exact.add(place);
    for (const std::string& name : step.inputs) {
      const std::string_view content = workspace_.content(name);
      const Digest whole = digest_of(content);
      exact.add(whole);
      if (!step.restored_input.empty() && name != main_input(step)) {
        key.add(step.judges_layout || positions == Positions::kept ? whole : digest_of_tokens(content));
      } else if (step.role == Role::separate_host && hooks_.kernels_are_checked_elsewhere) {
        key.add(digest_of_code(without_kernel_bodies(content), positions));
      } else {
        key.add(reads_code(step.role) ? digest_of_code(content, positions) : whole);
      }
    }
    return {key.finish(), exact.finish()};
  }

  bool recall(std::size_t index, const StepKeys& keys) {
    const Step& step = steps_[index];
    Freshness freshness(session_.here);
    for (const Entry& entry : read_entries(session_.store, step_entries, keys.key)) {
      const bool approximate = entry.exact != keys.exact;
      if ((approximate && (exact_only_ || !entry.warnings.empty())) || freshness.first_change(entry.inputs)) continue;
      std::vector<MappedFile> blobs;
      for (const Digest& output : entry.outputs) {
        if (auto blob = session_.store.read_blob(output)) blobs.push_back(std::move(*blob));
      }
      if (blobs.size() != step.outputs.size()) continue;
      for (std::size_t output = 0; output < blobs.size(); ++output) {
        workspace_.add_stored(step.outputs[output], std::move(blobs[output]));
      }
      outcomes_[index] = {{entry}, approximate};
      session_.journal.add_step(unit_.report.steps,
                                {.name = step.name, .start = session_.journal.seconds(), .cached = true});
      return true;
    }
    return false;
  }

  void execute(std::size_t index, const StepKeys& keys, const Cancellation& cancellation) {
    const Step& step = steps_[index];
    const fs::path& folder = workspace_.folder();
    Command command = command_for(step, session_, unit_, workspace_);

    auto [process, trace] =
        session_.observe(step.name, std::move(command), folder, demand_of(index), unit_.report.steps, cancellation);
    const std::string output = hooks_.filter(output_of(process, step.name));
    if (!process.ok()) hooks_.fail(step, output);
    if (!step.checked_output.empty() &&
        !is_usual_fatbin_wrapper(try_read_file(folder / step.checked_output).value_or(""))) {
      throw Fallback("this nvcc embeds its fat binary in an unknown way");
    }

    Compiled& result = outcomes_[index].result;
    result = {.entry = {.warnings = output, .exact = keys.exact}, .ran = true};
    for (const std::string& name : step.outputs) {
      if (!identify(folder / name)) throw Fallback(fmt::format("{} did not write {}", step.name, name));
      workspace_.add_written(name, step.role == Role::compile_device);
      result.entry.outputs.push_back(session_.store.put_blob(workspace_.content(name)));
    }
    trace.forget(folder);
    result.entry.inputs = record(trace, Reading::toolchain, session_.here);
    add_entry(session_.store, step_entries, keys.key, result.entry);
  }

  // From the last build if it ran this step, and otherwise from the size of the text.
  [[nodiscard]] Demand estimate(const Step& step, std::size_t bytes) const {
    const StepReport* last =
        session_.last_build ? session_.last_build->find_step(unit_.source.path, step.name) : nullptr;
    if (last != nullptr) return {last->seconds, last->peak_memory};
    constexpr std::uint64_t base_memory = std::uint64_t{128} << 20;
    if (!reads_code(step.role)) return {step.role == Role::assemble_device ? 0.5 : 0, base_memory};
    return {static_cast<double>(bytes) * 1e-6, base_memory + 150 * bytes};
  }

  [[nodiscard]] Demand demand_of(std::size_t index) const {
    const std::size_t bytes = workspace_.content(main_input(steps_[index])).size();
    // The longest chain from this step to each later one.
    std::vector<double> finish(steps_.size(), -1);
    Demand demand = estimate(steps_[index], bytes);
    finish[index] = demand.urgency;
    for (std::size_t later = index + 1; later < steps_.size(); ++later) {
      for (const std::size_t need : needs_[later]) {
        if (finish[need] < 0) continue;
        finish[later] = std::max(finish[later], finish[need] + estimate(steps_[later], bytes).urgency);
      }
    }
    demand.urgency = std::ranges::max(finish);
    return demand;
  }

  Session& session_;
  const Unit& unit_;
  const std::vector<Step>& steps_;
  Workspace& workspace_;
  const StepHooks& hooks_;
  bool exact_only_;
  std::vector<std::vector<std::size_t>> needs_;
  std::vector<Outcome> outcomes_;
};

}  // namespace

Command command_for(const Step& step, const Session& session, const Unit& unit, const Workspace& workspace) {
  const bool is_restored = !step.restored_input.empty();
  for (const std::string& name : std::span(step.inputs).first(step.inputs.size() - (is_restored ? 2 : 0))) {
    workspace.put_on_disk(name);
  }
  if (is_restored) workspace.put_on_disk(step.restored_input);
  Command command{step.arguments, session.request.working_directory, unit.plan.environment};
  for (std::string& word : command.arguments) word = replace_all(word, scratch_mark, workspace.folder().native());
  return command;
}

Compiled run_steps(Session& session, const Unit& unit, Workspace& workspace, const StepHooks& hooks,
                   const Cancellation& cancellation) {
  for (const auto& [name, text] : unit.plan.given_files) workspace.add(name, [copy = text] { return copy; });
  StepRunner first(session, unit, workspace, hooks, false);
  first.run(cancellation);
  if (!first.has_misplaced_warnings()) return first.total();
  StepRunner second(session, unit, workspace, hooks, true);
  second.run(cancellation);
  Compiled result = second.total();
  result.ran |= first.total().ran;
  return result;
}

}  // namespace fatwood
