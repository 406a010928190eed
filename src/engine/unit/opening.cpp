#include "engine/unit/opening.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/system.h"
#include "base/text.h"
#include "engine/steps/text_keys.h"

namespace fatwood {
namespace {

constexpr std::string_view openings_module_id = "_fatwood_opening_cu";

// cudafe++ names them after the module. If nothing else spells that name, they can be as they were written.
std::string with_unnamed_namespaces(std::string_view text) {
  const std::string name = fmt::format("_GLOBAL__N_{}", openings_module_id);
  const std::string head = "namespace " + name;
  std::string result;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    // The first block is declared empty, and nominated. Before CUDA 13 it then opens on the same line.
    if (const std::size_t nominated = line.starts_with(head) ? line.find(name + "; ") : std::string_view::npos;
        nominated != std::string_view::npos) {
      line.remove_prefix(nominated + name.size() + 2);
    }
    if (line.starts_with(head) && contains(line, "{")) {
      result += "namespace ";
      line.remove_prefix(line.find('{'));
    }
    result += line;
  }
  return result;
}

}  // namespace

ActionResult separate_libraries(Session& session, const Unit& unit, std::string_view purpose, std::string text,
                                const Cancellation& cancellation) {
  if (includes_in_assembly(text)) return {};
  Step step = steps_of(unit.plan, {Role::separate_host}).at(0);
  step.name.append(" ").append(purpose);
  step.seconds = 10;
  step.memory = 150 * text.size();
  std::ranges::replace(step.arguments, unit.source.path.native(), "opening.cu");
  step.arguments.insert(step.arguments.begin() + 1, "-w");
  Workspace workspace(session.scratch());
  workspace.give(step.inputs.at(0), std::string(openings_module_id));
  workspace.give(step.inputs.back(), std::move(text));
  std::optional<ActionResult> result = run_step(session, unit, step, workspace, cancellation);
  if (!result) throw OpeningRefused();
  text = with_unnamed_namespaces(split_after_opening(workspace.content(step.outputs[0])).first);
  if (!contains(text, openings_module_id)) result->outputs = {session.store.put_blob(text)};
  return std::move(*result);
}

std::string_view SeparatedOpening::text(const Cancellation& cancellation) {
  const std::scoped_lock lock(mutex_);
  if (text_) return text_->text();
  const Step step = steps_of(unit_.plan, {Role::separate_host}).at(0);
  std::string opening = slice_.opening();
  Action action(step.tool, step.portable_arguments, tool_variables(session_.request.environment), {"opening"});
  action.add_input("opening", digest_of(opening));
  Query query(action);
  query.seconds = 2;
  const auto run = [&] { return separate_libraries(session_, unit_, "opening", std::move(opening), cancellation); };
  const ActionResult result = session_.find_or_run(query, "reading the same headers", run, cancellation).result;
  if (!result.outputs.empty()) text_ = session_.store.read_blob(result.outputs[0]);
  if (!text_) throw OpeningRefused();
  inputs_ = result.inputs;
  return text_->text();
}

std::pair<std::string_view, std::string_view> split_after_opening(std::string_view text) {
  const std::size_t end = text.find('\n', find_text(text, slicer::end_of_opening_mark));
  if (end == std::string_view::npos) throw OpeningRefused();
  return {text.substr(0, end + 1), text.substr(end + 1)};
}

std::string with_opening(std::string_view opening, std::string_view text) {
  return std::string(opening).append(split_after_opening(text).second);
}

}  // namespace fatwood
