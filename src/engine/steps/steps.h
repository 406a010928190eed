#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/report/device_modules.h"
#include "engine/steps/session.h"
#include "engine/steps/unit.h"
#include "engine/steps/workspace.h"

namespace fatwood {

// A step has failed, and those that do not need it are to go on.
struct StepDropped : std::exception {};

// A quicker command for a step's outputs. The step's action stays the same.
struct Shortcut {
  std::optional<Step> step;
  // Whether its outcome is the step's own. If not, the step runs after all.
  std::function<bool(const ProcessResult&)> holds;
  Inputs inputs;  // what went into it beforehand
  // Prepares a shortcut for later builds, beside the step, and is cancelled if that fails. May be empty.
  std::function<void(const Cancellation&)> meanwhile;
};

struct StepHooks {
  // Gives the part of a tool's output that the user may see.
  std::function<std::string(const Step&, std::string_view output)> filter;
  // Called when a tool's outputs are in the workspace, and before an insert_device step. It may withhold one, and steps
  // that read it are then skipped.
  std::function<void(const Step&)> inspect;
  // Called when a step has failed. It must throw.
  std::function<void(const Step&, const std::string& output)> fail;
  // Called when a step has to run. May be empty.
  std::function<Shortcut(const Step&)> shortcut;
  // Whether a device's step finds every error in the bodies of kernels, so that the host's need not run for an edit.
  bool kernels_are_checked_elsewhere = false;
  std::string unused_names;  // all that the host's step then has to know of those bodies, for its warnings
};

// Whether the outputs can depend on where the step's text stands.
[[nodiscard]] bool positions_matter(const Step& step, const Unit& unit, const Workspace& workspace);

// What `fatwood show` needs of a run of ptxas.
[[nodiscard]] DeviceModule module_of(const Step& assembly, const Session& session, const Unit& unit,
                                     const Workspace& workspace);

// Puts what the step reads on the disk, and returns the command that runs it there.
[[nodiscard]] Command command_for(const Step& step, const Session& session, const Unit& unit,
                                  const Workspace& workspace);

// Where and how a unit's steps run.
struct StepContext {
  Session& session;
  const Unit& unit;
  Workspace& workspace;
  StepHooks hooks;
};

// Runs steps, each as soon as its inputs are made, and takes from the store those that it can. The workspace must hold
// what no step makes. Returns what became of each, which is nothing for one that was skipped.
[[nodiscard]] std::vector<Compiled> run_steps(const StepContext& context, const std::vector<Step>& steps,
                                              const Cancellation& cancellation);

// Runs a step whose inputs the workspace has, with no look at the store. If it succeeds, the workspace gets its outputs
// and the result what it read.
[[nodiscard]] std::optional<ActionResult> run_step(Session& session, const Unit& unit, const Step& step,
                                                   Workspace& workspace, const Cancellation& cancellation);

// With what all printed, read and took, and with no outputs.
[[nodiscard]] Compiled sum_of(std::span<const Compiled> parts);

}  // namespace fatwood
