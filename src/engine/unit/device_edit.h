#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/report/device_modules.h"
#include "engine/steps/steps.h"
#include "slicer/frame.h"

namespace fatwood {

// The short way through an edit that leaves a CUDA source's frame as it was. The host's object is that of the compile
// before, and cicc gets only the kernels, by the names in that compile's stub.
class DeviceEdit {
 public:
  struct Done {
    Compiled compiled;  // its lines have yet to be written in
    std::vector<DeviceModule> modules;
  };

  DeviceEdit(Session& session, const Unit& unit, slicer::IndexedViews views, const slicer::Options& options);

  [[nodiscard]] bool is_worth_trying() const { return earlier_.has_value(); }
  // Nothing if a tool has a word to say, or if the kernels and variables are no longer the same.
  [[nodiscard]] std::optional<Done> compile(const Cancellation& cancellation);
  [[nodiscard]] const slicer::LateLines& late_lines() const { return frame_->late_lines; }

  // Takes the results of the plan's own steps, with their workspace and the unit's objects, which wait for these lines.
  void remember(std::span<const Compiled> results, const Workspace& workspace, std::span<const Digest> objects,
                const slicer::LateLines& late_lines) const;

 private:
  [[nodiscard]] Digest key(bool with_places) const;
  [[nodiscard]] std::vector<Step> lean_steps(Workspace& workspace, const Cancellation& cancellation);
  [[nodiscard]] MappedFile earlier_stub(const Step& compile) const;

  Session& session_;
  const Unit& unit_;
  slicer::IndexedViews views_;
  std::optional<slicer::Frame> frame_;
  // Its outputs are the stub of each device's view and then the unit's objects, or none if the short way is of no use.
  std::optional<ActionResult> earlier_;
  bool is_known_ = false;
  std::vector<slicer::LeanText> lean_;  // by view
};

}  // namespace fatwood
