#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/report/device_modules.h"
#include "engine/steps/diagnostics.h"
#include "engine/steps/steps.h"
#include "engine/unit/core.h"
#include "engine/unit/opening.h"
#include "engine/unit/restored_view.h"

namespace fatwood {

// A compiler has met a stripped body with an error, as GCC does for a template that is given a local type.
struct BodyRefused : std::exception {};

// A compiler has refused a view, for what looks like a mistake in the user's text.
struct Mistake : std::exception {
  Mistake(std::size_t view, std::string output, slicer::Complaint complaint)
      : view(view), output(std::move(output)), complaint(std::move(complaint)) {}

  std::size_t view;
  std::string output;
  slicer::Complaint complaint;
};

// One run of a unit's steps on the slice as it stands, with the checks on what they make.
class SliceAttempt {
 public:
  SliceAttempt(Session& session, const Unit& unit, const slicer::Slice& slice, Cores& cores, bool has_all_bodies);

  // The result counts only if no body is missing. Throws Fallback, BodyRefused, OpeningRefused or Mistake.
  [[nodiscard]] Compiled run(const Cancellation& cancellation);

  [[nodiscard]] std::vector<std::string> missing_bodies() const { return {missing_.begin(), missing_.end()}; }
  // Whether only a device's view with all of the user's code can tell if a warning is right.
  [[nodiscard]] bool doubts_a_warning() const { return doubts_a_warning_; }
  [[nodiscard]] const std::vector<DeviceModule>& modules() const { return modules_; }
  // Of the plan's steps; none if the kernels were compiled apart.
  [[nodiscard]] const std::vector<Compiled>& results() const { return results_; }
  [[nodiscard]] const Workspace& workspace() const { return workspace_; }

 private:
  [[nodiscard]] Compiled run_all_steps(const Cancellation& cancellation);
  [[nodiscard]] Shortcut find_shortcut(const StepContext& context, const Step& step);
  [[nodiscard]] std::string filter(const Step& step, std::string_view output);
  [[nodiscard]] std::string after_front_ends(const std::string& output);
  [[nodiscard]] bool is_defined_nowhere(const std::string& output) const;
  void note_module(const Step& assembly);
  void complete_separation(const Step& separation, const Cancellation& cancellation);
  void check_symbols(const Step& step, const Cancellation& cancellation);
  void check_kernels(const Step& insertion) const;
  [[nodiscard]] std::optional<Mistake> mistake_in(const Step& step, const std::string& output) const;
  [[noreturn]] void fail(const Step& step, const std::string& output);

  Session& session_;
  const Unit& unit_;
  const slicer::Slice& slice_;
  Cores& cores_;
  SeparatedOpening opening_{session_, unit_, slice_};
  RestoredParts restored_parts_;
  bool has_all_bodies_;
  std::vector<std::string> roots_;
  IsLibrary is_library_ = [this](std::string_view file) { return is_library_file(file, unit_, roots_); };
  Workspace workspace_;
  std::atomic<bool> doubts_a_warning_ = false;
  std::mutex mutex_;
  std::set<std::string> missing_;
  std::map<std::size_t, std::string> front_ends_outputs_;  // the latest for each view
  std::optional<Mistake> devices_mistake_;
  std::vector<DeviceModule> modules_;
  std::vector<Compiled> results_;
};

}  // namespace fatwood
