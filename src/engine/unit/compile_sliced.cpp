#include "engine/unit/compile_sliced.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <set>
#include <utility>

#include "base/text.h"
#include "engine/unit/device_edit.h"
#include "engine/unit/needed_bodies.h"
#include "engine/unit/spellings.h"
#include "object/patch.h"

namespace fatwood {
namespace {

// After so many corrected guesses the slice gets every body that it declares.
constexpr int most_guesses = 2;
constexpr std::size_t few_sources = 4;
constexpr unsigned cores_to_spare = 6;
constexpr std::uint64_t slicing_memory = std::uint64_t{512} << 20;

std::string widening_reason(const std::vector<std::string>& bodies) {
  if (bodies.empty()) return "the compiler refused a function without its body";
  constexpr std::size_t most_named = 5;
  const std::span named(bodies.data(), std::min(bodies.size(), most_named));
  const std::string others = bodies.size() > most_named ? fmt::format(" and {} more", bodies.size() - most_named) : "";
  return fmt::format("it needs the bodies of {}{}", fmt::join(named, ", "), others);
}

std::string with_lines(std::string_view compiled, const slicer::LateLines& late) try {
  const std::vector<std::uint32_t>& lines = late.numbers;
  constexpr std::size_t size = sizeof(std::uint32_t);
  std::string table(size * lines.size(), '\0');
  for (std::size_t index = 0; index < lines.size(); ++index)
    object::put_number(table, size * index, lines[index], size);
  std::string completed(compiled);
  object::overwrite_variable(completed, slicer::line_table_symbol, table);
  if (!late.files.empty()) object::replace_section(completed, slicer::late_files_section, late.files);
  return completed;
} catch (const Error& error) {
  throw Fallback(error.what());
}

// Slices a unit, and puts back what each attempt turns out to lack.
class SliceCompiler {
 public:
  SliceCompiler(Session& session, const Unit& unit, const Cancellation& cancellation)
      : session_(session), unit_(unit), cancellation_(cancellation), has_all_bodies_(unit.plan.optimises_at_link) {}

  SlicedCompile run() {
    run_slicer(session_, unit_, "slice", cancellation_, [&] {
      options_ = slicer_options(session_, unit_, cancellation_);
      views_ = index_unit(unit_, options_);
      edit_.emplace(session_, unit_, views_, options_);
      if (!edit_->is_worth_trying()) slice();
    });
    if (!slice_) {
      if (std::optional<Compiled> compiled = compile_edit()) return {.compiled = std::move(*compiled)};
    }
    for (;;) {
      const slicer::Statistics statistics = slice_->statistics();
      unit_.report.tokens = statistics.tokens;
      unit_.report.kept_tokens = statistics.kept_tokens;
      auto attempt = std::make_unique<SliceAttempt>(session_, unit_, *slice_, cores_, has_all_bodies_);
      try {
        Compiled compiled = attempt->run(cancellation_);
        if (const std::vector<std::string> bodies = attempt->missing_bodies(); !bodies.empty()) {
          restore(bodies);
        } else if (attempt->doubts_a_warning() && !std::exchange(has_users_code_, true)) {
          widen([&] { slice_->keep_users_code(); });
        } else if (!contains(compiled.result.printed, "__fatwood_lines") || !slice_->drop_late_lines()) {
          return finish(std::move(attempt), std::move(compiled));
        }
      } catch (const DoubtfulSpelling& doubtful) {
        // The kernels need not be compiled whole for that.
        if (unit_.source.language != Language::cuda) throw;
        slice_->keep_hosts_text(spelling_.emplace(doubtful).what());
      } catch (const OpeningRefused&) {
        if (!slice_->has_opening()) throw Fallback("cudafe++ has written an unknown text");
        widen([&] { slice_->drop_opening(); });
      } catch (const BodyRefused&) {
        has_all_bodies_ = true;
        restore({});
      } catch (const Mistake& mistake) {
        look_into(mistake);
      }
    }
  }

 private:
  // If that gives nothing, there is a slice. An edit is often a mistake, so idle cores make one meanwhile.
  std::optional<Compiled> compile_edit() {
    const bool is_idle = !session_.options.executor && session_.executor.room_for(slicing_memory) >= cores_to_spare;
    std::future<void> slicing = std::async(is_idle ? std::launch::async : std::launch::deferred, [this] {
      run_slicer(session_, unit_, "slice", cancellation_, [this] { slice(); });
    });
    std::optional<DeviceEdit::Done> done = edit_->compile(cancellation_);
    if (!done) {
      slicing.get();
      return std::nullopt;
    }
    unit_.report.why_unsplit = "only their bodies have changed since they were compiled together";
    return completed(std::move(done->compiled), edit_->late_lines(), done->modules);
  }

  void slice() {
    for (const auto kind : {slicer::CoreKind::pybind11, slicer::CoreKind::torch})
      cores_.emplace_back(session_, unit_, kind, options_, cancellation_);
    slice_ = std::make_unique<slicer::Slice>(views_, options_);
    // Many builds hold their slices at a time.
    if (session_.options.executor || session_.request.sources.size() > few_sources) slice_->shrink();
  }

  void widen(const std::function<void()>& work) { run_slicer(session_, unit_, "widen", cancellation_, work); }

  void restore(const std::vector<std::string>& bodies) {
    if (!bodies.empty()) {
      remember_needed_bodies(session_, unit_, bodies);
      if (has_all_bodies_) throw Fallback("even with every body " + widening_reason(bodies));
      restored_.insert(restored_.end(), bodies.begin(), bodies.end());
      has_all_bodies_ = widenings_ >= most_guesses;
    }
    ++widenings_;
    widen([&] { has_all_bodies_ ? slice_->widen_fully() : slice_->widen(bodies); });
  }

  // Returns only if something that was cut bears on the errors, and is back now.
  void look_into(const Mistake& mistake) {
    bool is_widened = contains(mistake.output, "__fatwood_lines") && slice_->drop_late_lines();
    if (doubted_views_.insert(mistake.view).second) {
      widen([&] { is_widened |= slice_->restore_suspects(mistake.view, mistake.complaint); });
    }
    if (is_widened) return;
    if (!contains(mistake.output, "__fatwood")) throw Error(ErrorKind::build_failed, with_earlier(mistake.output));
    unit_.report.sliced_output = mistake.output;
    throw Fallback("its errors speak of a cut");
  }

  // With what the driver and the preprocessor said before.
  [[nodiscard]] std::string with_earlier(const std::string& printed) const {
    std::string earlier = unit_.plan.remarks;
    for (const Preprocessed& view : unit_.views) earlier += view.diagnostics;
    return without_repeats(earlier, printed) + printed;
  }

  [[nodiscard]] Reason why_widened() const {
    if (!slice_->why_host_is_whole().empty()) return "its host code is whole, as " + slice_->why_host_is_whole();
    if (widenings_ > 0) return widening_reason(restored_);
    return doubted_views_.empty() ? "" : "the compiler missed a declaration";
  }

  SlicedCompile finish(std::unique_ptr<SliceAttempt> attempt, Compiled compiled) {
    unit_.report.reason = why_widened();
    unit_.report.mode = unit_.report.reason.empty() ? Mode::sliced : Mode::widened;
    if (spelling_) spelling_->learn_from(attempt->workspace().content(unit_.plan.objects.at(0)), session_);
    edit_->remember(attempt->results(), attempt->workspace(), compiled.result.outputs, slice_->late_lines());
    compiled = completed(std::move(compiled), slice_->late_lines(), attempt->modules());
    return {std::move(slice_), std::move(attempt), std::move(compiled)};
  }

  [[nodiscard]] Compiled completed(Compiled compiled, const slicer::LateLines& lines,
                                   const std::vector<DeviceModule>& modules) const {
    ActionResult& result = compiled.result;
    result.printed = with_earlier(result.printed);
    if (!lines.numbers.empty()) {
      const auto object = session_.store.read_blob(result.outputs.at(0));
      if (!object) throw Fallback("its object has gone from the store");
      result.outputs[0] = session_.store.put_blob(with_lines(object->text(), lines));
    }
    if (!modules.empty())
      write_device_modules(session_.store, result.outputs.at(unit_.plan.objects.size() - 1), modules);
    return compiled;
  }

  Session& session_;
  const Unit& unit_;
  const Cancellation& cancellation_;
  slicer::Options options_;
  slicer::IndexedViews views_;
  std::optional<DeviceEdit> edit_;
  std::unique_ptr<slicer::Slice> slice_;
  Cores cores_;
  std::vector<std::string> restored_;
  std::optional<DoubtfulSpelling> spelling_;
  std::set<std::size_t> doubted_views_;
  int widenings_ = 0;
  bool has_all_bodies_;
  bool has_users_code_ = false;
};

}  // namespace

SlicedCompile compile_sliced(Session& session, const Unit& unit, const Cancellation& cancellation) {
  return SliceCompiler(session, unit, cancellation).run();
}

}  // namespace fatwood
