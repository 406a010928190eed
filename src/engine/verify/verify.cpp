#include "engine/verify/verify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "engine/steps/diagnostics.h"
#include "engine/unit/spellings.h"
#include "engine/verify/machine_code.h"
#include "engine/verify/witness.h"
#include "object/compare.h"
#include "object/symbols.h"
#include "toolchain/hip/hip.h"

namespace fatwood {
namespace {

std::string listing(std::string_view heading, const std::vector<std::string>& found) {
  constexpr std::size_t most_listed = 8;
  const std::span listed(found.data(), std::min(found.size(), most_listed));
  return fmt::format("{}:\n  {}\n{}", heading, fmt::join(listed, "\n  "),
                     found.size() > most_listed ? fmt::format("  and {} more\n", found.size() - most_listed) : "");
}

class Verifier {
 public:
  Verifier(Session& session, const Unit& unit, const slicer::Slice& slice, const Workspace& product,
           const std::string& products_warnings, const Cancellation& cancellation)
      : session_(session),
        unit_(unit),
        slice_(slice),
        product_(product),
        products_warnings_(products_warnings),
        cancellation_(cancellation) {}

  // Empty if there are none.
  std::string find_differences() {
    // The code may be the same with folded constants or without. pybind11's macros need them folded.
    const bool folds_first = !unit_.plan.host_is_clang && unit_.source.language == Language::cxx &&
                             contains(product_.content(unit_.plan.views.at(0).file), "pybind11_init_");
    handicap_.folds_constants = folds_first;
    if (std::string failure = compile_both(); !failure.empty()) return failure;
    std::string warnings = compare_warnings();
    std::string code = compare_code(object::Tolerance::none);
    if (code.empty()) return warnings;
    if (!unit_.plan.host_is_clang) {
      // At -O0 GCC adds a nop for a debugger to stop at, by the columns that it knows of a macro's tokens.
      const bool has_tried_both = handicap_.folds_constants != folds_first;
      handicap_.folds_constants = !folds_first;
      const bool is_only_that =
          !has_tried_both && compile_both().empty() && compare_code(object::Tolerance::none).empty();
      return is_only_that ? warnings : code + warnings;
    }
    // Clang leaves out the clean-up around a call if it has already compiled the callee and found that it cannot throw.
    // Unused code changes that order, and no flag turns the inference off.
    code = compare_code(object::Tolerance::added_code);
    if (!code.empty()) return code + warnings;
    handicap_.ignores_exceptions = true;
    if (std::string failure = compile_both(); !failure.empty()) return failure;
    return compare_code(object::Tolerance::none) + warnings;
  }

 private:
  // What went wrong; empty if nothing did.
  std::string compile_both() {
    try {
      try {
        plain_ = compile_source(session_, unit_, handicap_, cancellation_);
      } catch (const DoesNotCompile&) {
        if (std::exchange(handicap_.folds_constants, true)) throw;
        plain_ = compile_source(session_, unit_, handicap_, cancellation_);
      }
    } catch (const DoesNotCompile& failure) {
      return fmt::format("The slice compiles, and the source does not:\n{}", failure.what());
    }
    try {
      sliced_ = compile_slice(session_, unit_, product_, handicap_, plain_.module_id, cancellation_);
    } catch (const DoesNotCompile& failure) {
      return fmt::format("The slice cannot be compiled for the comparison: {}", failure.what());
    }
    return {};
  }

  [[nodiscard]] std::string compare_warnings() const {
    const std::vector<std::string> roots = spelled_roots(session_.request, unit_.plan);
    const IsLibrary is_library = [&](std::string_view file) { return is_library_file(file, unit_, roots); };
    // nvcc's command is the user's to the letter, so it warns as the product's steps should.
    std::string output = unit_.source.language == Language::cuda ? products_warnings_ : sliced_.output;
    for (const Preprocessed& view : unit_.views) output += view.diagnostics;
    const std::set<std::string> plain = users_warnings(plain_.output, is_library);
    const std::set<std::string> sliced = users_warnings(output, is_library);
    std::vector<std::string> found;
    std::ranges::set_symmetric_difference(plain, sliced, std::back_inserter(found));
    for (std::string& warning : found)
      warning += plain.contains(warning) ? " is missing" : " is only in the sliced build";
    return found.empty() ? "" : listing("Among the warnings", found);
  }

  [[nodiscard]] std::string compare_code(object::Tolerance tolerance) const {
    std::string details;
    for (const Step& step : unit_.plan.steps) {
      if (step.role == Role::assemble_device && unit_.source.language == Language::cuda && !step.outputs.empty()) {
        const std::vector<std::string> found = machine_code_differences(step, plain_, unit_, product_);
        if (!found.empty()) details += listing(fmt::format("After the step '{}'", step.name), found);
      }
      if (!makes_code(step)) continue;
      const std::string& plain = plain_.code.at(step.name);
      const std::string& sliced = sliced_.code.at(step.name);
      const std::vector<std::string> found =
          step.role == Role::compile_device
              ? object::differences(object::graph_of_ptx(plain), object::graph_of_ptx(sliced))
              : compare_objects(step, step.role == Role::compile_host ? tolerance : object::Tolerance::none);
      if (found.empty()) continue;
      // Without optimisation the object has names of functions that the product has lost, and that nothing has checked.
      if (step.role == Role::compile_host) {
        check_spellings(sliced, product_.content(step.inputs.back()), session_, unit_, slice_);
      }
      const Store& store = session_.store;
      details += listing(fmt::format("After the step '{}'", step.name), found);
      details += fmt::format("  The whole build is {}\n  The sliced build is {}\n",
                             store.blob_path(store.put_blob(plain)).native(),
                             store.blob_path(store.put_blob(sliced)).native());
    }
    return details;
  }

  [[nodiscard]] std::vector<std::string> compare_objects(const Step& step, object::Tolerance tolerance) const {
    object::CodeGraph whole = object::graph_of_elf(plain_.code.at(step.name));
    const object::CodeGraph sliced = object::graph_of_elf(sliced_.code.at(step.name));
    // The optimiser may have removed every call of a function whose body was stripped. Then it is not missed.
    std::vector<std::string> unneeded;
    const Arguments needed =
        makes_bitcode(step) ? Arguments() : undefined_elf_symbols(product_.content(step.outputs[0]));
    std::ranges::set_difference(undefined_elf_symbols(sliced_.code.at(step.name)), needed,
                                std::back_inserter(unneeded));
    for (object::CodeGraph::Piece& piece : whole.pieces) {
      if (!piece.is_named || piece.is_root || !std::ranges::binary_search(unneeded, piece.name)) continue;
      piece = *std::ranges::find(sliced.pieces, piece.name, &object::CodeGraph::Piece::name);
    }
    return object::differences(whole, sliced, tolerance);
  }

  Session& session_;
  const Unit& unit_;
  const slicer::Slice& slice_;
  const Workspace& product_;
  const std::string& products_warnings_;
  const Cancellation& cancellation_;
  Handicap handicap_;
  Witness plain_;
  Witness sliced_;
};

}  // namespace

SlicedCompile compile_and_verify(Session& session, const Unit& unit, const Cancellation& cancellation) {
  SlicedCompile sliced = compile_sliced(session, unit, cancellation);
  ActionResult& result = sliced.compiled.result;
  const std::string details =
      Verifier(session, unit, *sliced.slice, sliced.attempt->workspace(), result.printed, cancellation)
          .find_differences();
  unit.report.verdict = details.empty() ? "same" : "different";
  if (!details.empty()) {
    unit.report.sliced_output = details;
    result.inputs.mark_uncacheable("its code differs from that of the whole text");
  }
  sliced.compiled.ran = true;
  return sliced;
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
