// A step's action leaves out what cannot change its outputs: where the sources stand and, for the host's steps, the
// bodies of kernels. So an edit to a comment or a kernel, or a moved tree, repeats only the steps that it has to.
// Warnings do name places, so a result that has any is used only for exactly the same input.

#include "engine/steps/steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "deps/record.h"
#include "engine/steps/text_keys.h"
#include "object/hip_object.h"
#include "toolchain/hip/hip.h"
#include "toolchain/nvcc/nvcc.h"

namespace fatwood {
namespace {

bool reads_code(Role role) {
  return role == Role::separate_host || role == Role::compile_device || role == Role::compile_host ||
         role == Role::compile_amd_device;
}

bool works_on_device_code(Role role) {
  return role == Role::compile_device || role == Role::assemble_device || role == Role::compile_amd_device;
}

std::vector<std::string> files_read_by(const Step& step) {
  std::vector<std::string> names = step.inputs;
  if (step.restored_input.empty()) return names;
  names.resize(names.size() - 2);
  names.push_back(step.restored_input);
  return names;
}

struct StepOutcome {
  ActionResult result;
  bool ran = false;
  bool approximate = false;  // it came from the store, for an input that stood elsewhere
};

// Files' names change with the list of architectures, so an action knows them by their order and their suffixes.
std::string suffix_of(const std::string& name) { return fs::path(name).extension(); }

class StepRunner {
 public:
  StepRunner(const StepContext& context, const std::vector<Step>& steps, bool exact_only)
      : session_(context.session),
        unit_(context.unit),
        steps_(steps),
        workspace_(context.workspace),
        hooks_(context.hooks),
        exact_only_(exact_only),
        needs_(prerequisites(steps_)),
        outcomes_(steps_.size()) {}

  void run(const Cancellation& cancellation) {
    std::vector<Task> tasks;
    tasks.reserve(steps_.size());
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      tasks.push_back({[this, index](const Cancellation& own) { settle(index, own); }, needs_[index],
                       expected_seconds(steps_[index])});
    }
    urgencies_ = critical_paths(tasks);
    // A step holds its thread while a worker runs it.
    const std::size_t workers = session_.cluster.cores();
    workers > 0 ? TaskPool(workers + session_.executor.jobs()).run(tasks, cancellation)
                : session_.executor.steps().run(tasks, cancellation);
  }

  // Whether a step warned about text whose line markers are those of an earlier build.
  [[nodiscard]] bool has_misplaced_warnings() const {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const bool warned = steps_[index].role == Role::compile_host && !outcomes_[index].result.printed.empty();
      if (warned && std::ranges::any_of(needs_[index], [&](auto need) { return outcomes_[need].approximate; })) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::vector<Compiled> results() const {
    std::vector<Compiled> all;
    all.reserve(outcomes_.size());
    for (const StepOutcome& outcome : outcomes_) all.push_back({outcome.result, outcome.ran});
    return all;
  }

 private:
  void settle(std::size_t index, const Cancellation& cancellation) try {
    const Step& step = steps_[index];
    if (!std::ranges::all_of(step.inputs, [&](const std::string& name) { return workspace_.has(name); })) return;
    if (step.role == Role::insert_device) return insert_fat_binary(step);
    Query query(action_of(step));
    query.seconds = seconds_to_gain(step);
    const Digest exact = exact_digest_of(step);
    std::vector<MappedFile> blobs;
    const auto accept = [&](const ActionResult& stored) {
      if (stored.exact != exact && (exact_only_ || !stored.printed.empty())) return false;
      blobs.clear();
      for (const Digest& output : stored.outputs) {
        if (auto blob = session_.store.read_blob(output)) blobs.push_back(std::move(*blob));
      }
      return blobs.size() == step.outputs.size();
    };
    const auto run = [&] { return execute(step, exact, urgencies_[index], cancellation); };
    const auto [result, ran] = session_.find_or_run(query, "compiling the same code", run, cancellation, accept);
    outcomes_[index] = {result, ran, result.exact != exact};
    if (!ran) outcomes_[index].result.printed = hooks_.filter(step, result.printed);
    if (!ran) take_stored(step, std::move(blobs));
    hooks_.inspect(step);
  } catch (const StepDropped&) {
    outcomes_[index] = {};
  }

  void take_stored(const Step& step, std::vector<MappedFile> blobs) {
    for (std::size_t output = 0; output < blobs.size(); ++output) {
      workspace_.add_stored(step.outputs[output], std::move(blobs[output]));
    }
    session_.journal.add_cached_step(unit_.report.steps, step.name);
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

  static const std::string& main_input(const Step& step) { return step.inputs.back(); }

  [[nodiscard]] Digest place_of(const Step& step) const {
    return Hasher().add(step.arguments).add(session_.request.working_directory.native()).finish();
  }

  // Of as much of the input as can change the step's outputs.
  [[nodiscard]] Digest digest_of_input(const Step& step, const std::string& name, Positions positions) const {
    const std::string_view content = workspace_.content(name);
    if (!step.restored_input.empty() && name != main_input(step)) {
      return step.judges_layout || positions == Positions::kept ? digest_of(content) : digest_of_tokens(content);
    }
    if (step.role == Role::separate_host && hooks_.kernels_are_checked_elsewhere) {
      return Hasher().add(digest_of_code(without_kernel_bodies(content), positions)).add(hooks_.unused_names).finish();
    }
    return reads_code(step.role) ? digest_of_code(content, positions) : digest_of(content);
  }

  [[nodiscard]] Action action_of(const Step& step) const {
    const Positions positions = positions_matter(step, unit_, workspace_) ? Positions::kept : Positions::dropped;
    Action action(step.tool, step.portable_arguments, tool_variables(session_.request.environment), {});
    for (const std::string& name : step.inputs)
      action.add_input(suffix_of(name), digest_of_input(step, name, positions));
    if (positions == Positions::kept) action.add_input("place", place_of(step));
    std::ranges::transform(step.outputs, std::back_inserter(action.outputs), suffix_of);
    return action;
  }

  [[nodiscard]] Digest exact_digest_of(const Step& step) const {
    Hasher exact;
    for (const std::string& name : step.inputs) exact.add(digest_of(workspace_.content(name)));
    return exact.add(place_of(step)).finish();
  }

  ActionResult execute(const Step& step, const Digest& exact, double urgency, const Cancellation& cancellation) {
    const Shortcut shortcut = hooks_.shortcut ? hooks_.shortcut(step) : Shortcut();
    unit_.release_pages();
    if (!shortcut.meanwhile) return run_tool(step, shortcut, exact, urgency, cancellation);
    ActionResult result;
    const auto run = [&](const Cancellation& own) { result = run_tool(step, shortcut, exact, urgency, own); };
    TaskPool(2).run(std::array{Task{run, {}, 1}, Task{shortcut.meanwhile}}, cancellation);
    return result;
  }

  ActionResult run_tool(const Step& step, const Shortcut& shortcut, const Digest& exact, double urgency,
                        const Cancellation& cancellation) {
    const fs::path& folder = workspace_.folder();
    const auto observe = [&](const Step& chosen) {
      return session_.observe(chosen.name, command_for(chosen, session_, unit_, workspace_), folder,
                              {urgency, expected_memory(step)}, unit_.report.steps, cancellation);
    };
    const bool may_leave = !shortcut.step && !step.is_urgent && works_on_device_code(step.role);
    const Cluster::Turn turn = session_.cluster.take_turn(may_leave ? expected_seconds(step) : 0, cancellation);
    std::optional<Cluster::Done> done = turn.is_remote() ? run_on_cluster(step, cancellation) : std::nullopt;
    Observed observed = done ? Observed{std::move(done->process)} : observe(shortcut.step ? *shortcut.step : step);
    if (shortcut.step && !shortcut.holds(observed.process)) observed = observe(step);
    auto& [process, trace] = observed;
    ActionResult result{
        .printed = hooks_.filter(step, output_of(process, step.name)), .exact = exact, .seconds = process.seconds};
    if (!process.ok()) hooks_.fail(step, result.printed);
    if (!step.checked_output.empty() &&
        !is_usual_fatbin_wrapper(try_read_file(folder / step.checked_output).value_or(""))) {
      throw Fallback("this nvcc embeds its fat binary in an unknown way");
    }
    for (const std::string& name : step.outputs) {
      if (!identify(folder / name)) throw Fallback(fmt::format("{} did not write {}", step.name, name));
      workspace_.add_written(name, step.role == Role::compile_device);
      result.outputs.push_back(session_.store.put_blob(workspace_.content(name)));
    }
    trace.forget(folder);
    result.inputs = done ? std::move(done->inputs) : record(trace, Reading::toolchain, session_.here);
    result.inputs.add(shortcut.inputs);
    return result;
  }

  std::optional<Cluster::Done> run_on_cluster(const Step& step, const Cancellation& cancellation) {
    std::vector<std::pair<std::string, std::string_view>> files;
    for (const std::string& name : files_read_by(step)) files.emplace_back(name, workspace_.content(name));
    const Progress::Step shown(session_.progress, step.name);
    const double start = session_.journal.seconds();
    auto done =
        session_.cluster.run(step, unit_.plan, files, workspace_.folder(), expected_seconds(step), cancellation);
    if (done) {
      session_.journal.add_step(unit_.report.steps, {step.name + " on Ray", start, session_.journal.seconds() - start,
                                                     done->process.peak_memory});
    }
    return done;
  }

  // Costs are those of the last build if it ran this step, and otherwise go by the size of the text.
  [[nodiscard]] const StepReport* last_run_of(const Step& step) const {
    return session_.last_build ? session_.last_build->find_step(unit_.source.path, step.name) : nullptr;
  }

  [[nodiscard]] double expected_seconds(const Step& step) const {
    if (step.is_urgent) return 1e3;
    if (step.seconds > 0) return step.seconds;
    if (const StepReport* last = last_run_of(step)) return last->seconds;
    if (reads_code(step.role)) return static_cast<double>(unit_.report.kept_tokens) * 5e-6;
    return step.role == Role::assemble_device ? 0.5 : 0;
  }

  // By having it from a remote. Batches differ from machine to machine, and their kernels travel instead.
  [[nodiscard]] double seconds_to_gain(const Step& step) const {
    constexpr double start_of_compiler = 0.5;
    constexpr double start_of_ptxas = 0.1;
    if (step.is_batch || step.role == Role::bundle_device || step.role == Role::embed_device) return 0;
    return (reads_code(step.role) ? start_of_compiler : start_of_ptxas) + (step.is_urgent ? 0 : expected_seconds(step));
  }

  [[nodiscard]] std::uint64_t expected_memory(const Step& step) const {
    if (const StepReport* last = last_run_of(step)) return std::max(step.memory, last->peak_memory);
    if (step.memory > 0) return step.memory;
    return (std::uint64_t{128} << 20) + (reads_code(step.role) ? 150 * workspace_.content(main_input(step)).size() : 0);
  }

  Session& session_;
  const Unit& unit_;
  const std::vector<Step>& steps_;
  Workspace& workspace_;
  const StepHooks& hooks_;
  bool exact_only_;
  std::vector<std::vector<std::size_t>> needs_;
  std::vector<double> urgencies_;
  std::vector<StepOutcome> outcomes_;
};

}  // namespace

bool positions_matter(const Step& step, const Unit& unit, const Workspace& workspace) {
  return step.positions_matter ||
         (reads_code(step.role) && observes_positions(workspace.content(step.inputs.back()), unit.plan.host_is_clang));
}

DeviceModule module_of(const Step& assembly, const Session& session, const Unit& unit, const Workspace& workspace) {
  DeviceModule module{.architecture = assembly.name.substr(assembly.name.rfind(' ') + 1),
                      .assembler = assembly.arguments,
                      .ptx = session.store.put_blob(workspace.content(assembly.inputs.back()))};
  std::erase_if(module.assembler, [](const std::string& word) { return word == "-o" || contains(word, scratch_mark); });
  const auto program = find_program(module.assembler[0], unit.plan.environment, session.request.working_directory);
  if (program) module.assembler[0] = *program;
  return module;
}

Command command_for(const Step& step, const Session& session, const Unit& unit, const Workspace& workspace) {
  for (const std::string& name : files_read_by(step)) workspace.put_on_disk(name);
  Command command{step.arguments, session.request.working_directory, unit.plan.environment};
  for (std::string& word : command.arguments) word = replace_all(word, scratch_mark, workspace.folder().native());
  return command;
}

std::vector<Compiled> run_steps(const StepContext& context, const std::vector<Step>& steps,
                                const Cancellation& cancellation) {
  StepRunner first(context, steps, false);
  first.run(cancellation);
  if (!first.has_misplaced_warnings()) return first.results();
  StepRunner second(context, steps, true);
  second.run(cancellation);
  std::vector<Compiled> results = second.results();
  results.at(0).ran |= sum_of(first.results()).ran;
  return results;
}

std::optional<ActionResult> run_step(Session& session, const Unit& unit, const Step& step, Workspace& workspace,
                                     const Cancellation& cancellation) {
  auto [process, trace] = session.observe(step.name, command_for(step, session, unit, workspace), workspace.folder(),
                                          {step.seconds, step.memory}, unit.report.steps, cancellation);
  const auto is_there = [&](const std::string& name) { return identify(workspace.folder() / name).has_value(); };
  if (!process.ok() || !std::ranges::all_of(step.outputs, is_there)) return std::nullopt;
  for (const std::string& name : step.outputs) workspace.add_stored(name, MappedFile(workspace.folder() / name));
  trace.forget(workspace.folder());
  return ActionResult{.inputs = record(trace, Reading::toolchain, session.here), .seconds = process.seconds};
}

Compiled sum_of(std::span<const Compiled> parts) {
  Compiled all;
  for (const Compiled& part : parts) {
    all.result.printed += part.result.printed;
    all.result.inputs.add(part.result.inputs);
    all.result.seconds += part.result.seconds;
    all.ran |= part.ran;
  }
  return all;
}

}  // namespace fatwood
