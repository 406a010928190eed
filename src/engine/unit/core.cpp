#include "engine/unit/core.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "base/codec.h"
#include "base/system.h"
#include "base/text.h"
#include "engine/steps/text_keys.h"
#include "engine/unit/opening.h"
#include "engine/unit/saved_indexes.h"
#include "engine/unit/spellings.h"
#include "engine/unit/views.h"
#include "object/symbols.h"
#include "toolchain/gcc/precompiled_header.h"

namespace fatwood {
namespace {

constexpr int most_core_attempts = 4;

std::string name_of(slicer::CoreKind kind) { return kind == slicer::CoreKind::torch ? "torch" : "pybind11"; }

Step host_compile_of(const Unit& unit) { return steps_of(unit.plan, {Role::compile_host}).at(0); }

}  // namespace

Core::Core(Session& session, const Unit& unit, slicer::CoreKind kind, slicer::Options& options,
           const Cancellation& cancellation)
    : session_(session), unit_(unit), options_(options), result_(std::in_place) {
  const std::span<const SavedPiece> pieces = main_pieces(unit.views.at(0));
  if (pieces.empty() || options.hip || !options.gcc || session.request.product == Product::object ||
      !can_be_completed_late(session, unit)) {
    return;
  }
  const std::string_view text = unit.views[0].text();
  headers_ = text.substr(0, pieces.back().end());
  if (kind == slicer::CoreKind::pybind11 &&
      (options.cuda || find_text(text, "pybind11", headers_.size()) == std::string_view::npos)) {
    return;
  }
  options_.may_share = options_.late_lines = false;
  options_.own_core = kind;
  options_.core.clear();
  // What other builds have needed would make it differ from store to store.
  options_.needed_bodies.clear();
  Action slicing({}, options.library_roots, {}, {name_of(kind) + " core"});
  slicing.add_input("headers", Hasher()
                                   .add(pieces.back().digest)
                                   .add(std::uint64_t{options.optimised})
                                   .add(std::uint64_t{options.cuda})
                                   .finish());
  std::optional<slicer::Slice> described;
  const auto describe = [&] {
    try {
      const slicer::Slice& core = described.emplace(slice());
      if (core.core_functions().empty()) return ActionResult();
      return ActionResult{.outputs = {session.store.put_blob(encoded(core.core_functions()))},
                          .exact = digest_of_code(core.text(0), Positions::dropped)};
    } catch (const slicer::CannotSlice&) {
      return ActionResult();
    }
  };
  Query query(slicing);
  const ActionResult sliced = session.find_or_run(query, "slicing the same core", describe, cancellation).result;
  const auto functions = sliced.outputs.empty() ? std::nullopt : session.store.read_blob(sliced.outputs[0]);
  if (!functions) return;
  const Step step = host_compile_of(unit);
  Action compiling(step.tool, step.portable_arguments, tool_variables(session.request.environment), {"core.o"});
  compiling.add_input("slice", sliced.exact);
  for (const Step& separation : steps_of(unit.plan, {Role::separate_host}))
    compiling.add_input("cudafe++", Hasher().add(separation.tool).add(separation.portable_arguments).finish());
  query = Query(compiling);
  key_ = query.key;
  result_ = session.cache.find(query);
  if (!result_ || !result_->outputs.empty()) functions_ = decoded<std::vector<std::uint32_t>>(functions->text());
  if (!result_) slice_ = std::move(described);
  options.core.insert(options.core.end(), functions_.begin(), functions_.end());
}

bool Core::is_expected(const slicer::Slice& slice) const {
  if (std::ranges::find_first_of(functions_, slice.core_functions()) == functions_.end()) return false;
  if (options_.own_core != slicer::CoreKind::torch || !slice.is_usual()) return true;
  // The usual code calls it, whatever the user's does.
  const Preprocessed& view = unit_.views[0];
  return std::ranges::any_of(std::array{"torch::empty", "torch::zeros", "torch::ones", "torch::full"}, [&](auto name) {
    return find_text(view.text(), name, view.end_of_prefix()) != std::string_view::npos;
  });
}

slicer::Slice Core::slice() const { return {std::span(&headers_, 1), options_}; }

void Core::prepare(const Cancellation& cancellation) {
  const std::scoped_lock lock(mutex_);
  if (result_) return;
  Query query(key_);
  query.seconds = 4;
  const auto run = [&] { return compile(cancellation); };
  result_ = session_.find_or_run(query, "compiling the same core", run, cancellation).result;
}

std::span<const std::uint32_t> Core::resolve(std::vector<std::string>& undefined, const Cancellation& cancellation) {
  prepare(cancellation);
  const auto object = result_->outputs.empty() ? std::nullopt : session_.store.read_blob(result_->outputs[0]);
  if (!object) return {};
  const std::vector<std::string_view> defined = exported_elf_symbols(object->text());
  const std::unordered_set<std::string_view> names(defined.begin(), defined.end());
  is_used_ = std::erase_if(undefined, [&](const std::string& symbol) { return names.contains(symbol); }) > 0;
  return is_used_ ? functions_ : std::span<const std::uint32_t>();
}

void Core::add_to(ActionResult& result) const {
  if (!is_used_) return;
  result.outputs.push_back(result_->outputs.at(0));
  result.inputs.add(result_->inputs);
}

ActionResult Core::compile(const Cancellation& cancellation) try {
  std::optional<slicer::Slice> slice = std::exchange(slice_, std::nullopt);
  if (!slice) {
    const Executor::Slot slot = session_.executor.admit({.urgency = 1e5, .memory = 10 * headers_.size()}, cancellation);
    slice.emplace(this->slice());
  }
  Step step = host_compile_of(unit_);
  step.name += " core of " + name_of(options_.own_core);
  step.inputs = {source_of(step)};
  step.restored_input.clear();
  step.seconds = 10;
  step.memory = std::uint64_t{512} << 20;
  step.arguments.emplace_back("-w");
  if (!options_.cuda) step.arguments.emplace_back("-fpreprocessed");
  for (int attempt = 0; attempt < most_core_attempts; ++attempt) {
    Workspace workspace(session_.scratch());
    Inputs inputs;
    workspace.give(step.inputs[0], options_.cuda ? separated(slice->text(0), inputs, cancellation) : slice->text(0));
    std::optional<ActionResult> result = run_step(session_, unit_, step, workspace, cancellation);
    if (!result) break;
    result->inputs.add(inputs);
    const std::string_view object = workspace.content(step.outputs[0]);
    const std::vector<std::string> bodies = slice->missing_bodies(0, undefined_elf_symbols(object));
    const bool has_shells = slicer::Slice::speaks_of_shells(object);
    if (!bodies.empty() || has_shells) {
      attempt + 2 < most_core_attempts && !has_shells ? slice->widen(bodies) : slice->widen_fully();
      continue;
    }
    if (can_stand_alone(object, workspace.content(step.inputs[0]), *slice)) {
      result->outputs = {session_.store.put_blob(object)};
    }
    return std::move(*result);
  }
  return {};
} catch (const slicer::CannotSlice&) {
  return {};
} catch (const OpeningRefused&) {
  return {};
}

// GCC cannot read CUDA's headers as they are.
std::string Core::separated(std::string text, Inputs& inputs, const Cancellation& cancellation) const {
  text.append("\nextern int ").append(slicer::end_of_opening_mark).push_back('\n');
  const ActionResult result = separate_libraries(session_, unit_, "core", std::move(text), cancellation);
  const auto blob = result.outputs.empty() ? std::nullopt : session_.store.read_blob(result.outputs[0]);
  if (!blob) throw OpeningRefused();
  inputs = result.inputs;
  return std::string(blob->text());
}

// Its initialisers would run after those of the source, which may call it. What a header defines once, the source
// defines.
bool Core::can_stand_alone(std::string_view object, std::string_view text, const slicer::Slice& slice) const try {
  check_spellings(object, text, session_, unit_, slice);
  return !has_strong_elf_symbol(object) &&
         std::ranges::none_of(std::array{".init_array", ".ctors", ".gnu.lto_"}, [&](std::string_view section) {
           return find_text(object, section) != std::string_view::npos;
         });
} catch (const Fallback&) {
  return false;
}

}  // namespace fatwood
