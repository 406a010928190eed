#include "engine/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/system.h"
#include "base/text.h"
#include "engine/report/report.h"
#include "engine/unit/views.h"
#include "toolchain/tools.h"
#include "toolchain/wrapper.h"

namespace fatwood {
namespace {

std::string indented(std::string_view text, std::string_view margin) {
  constexpr int most_lines = 40;
  std::string result;
  for (int lines = 0; !text.empty() && lines < most_lines; ++lines) result.append(margin).append(take_line(text));
  if (!result.empty() && !result.ends_with('\n')) result += '\n';
  return text.empty() ? result : fmt::format("{}{}...\n", result, margin);
}

// Steps of one name, as of shards, share a line.
std::string describe_steps(std::vector<StepReport> steps) {
  std::ranges::stable_sort(steps, {}, &StepReport::start);
  std::vector<std::pair<StepReport, int>> lines;
  for (const StepReport& step : steps) {
    const auto is_alike = [&](const auto& line) {
      return line.first.name == step.name && line.first.cached == step.cached;
    };
    const auto line = std::ranges::find_if(lines, is_alike);
    if (line == lines.end()) {
      lines.emplace_back(step, 1);
      continue;
    }
    line->first.seconds += step.seconds;
    line->first.peak_memory = std::max(line->first.peak_memory, step.peak_memory);
    ++line->second;
  }
  std::string text;
  for (const auto& [step, count] : lines) {
    const std::string name = count == 1 ? step.name : fmt::format("{} x {}", count, step.name);
    const std::string memory = step.peak_memory == 0 ? "" : fmt::format(", {} MB", step.peak_memory / 1'000'000);
    const std::string cost = step.cached ? "from the store" : fmt::format("{:.2f} s{}", step.seconds, memory);
    text += fmt::format("  at {:6.2f} s  {:24} {}\n", step.start, name, cost);
  }
  return text;
}

std::string describe_kernels(std::vector<KernelReport> kernels) {
  constexpr std::size_t most_listed = 10;
  constexpr std::size_t longest_name = 200;
  if (kernels.empty()) return {};
  std::string text = fmt::format("  {} kernels, {} of them reused; the costliest:\n", kernels.size(),
                                 std::ranges::count(kernels, true, &KernelReport::reused));
  std::ranges::stable_sort(kernels, std::greater(), &KernelReport::seconds);
  for (const KernelReport& kernel : std::span(kernels).first(std::min(kernels.size(), most_listed))) {
    const std::string name = demangle(kernel.symbol).value_or(kernel.symbol);
    text += fmt::format("  {:9.2f} s  {:8}  {}{}\n", kernel.seconds, kernel.reused ? "reused" : "compiled",
                        name.substr(0, longest_name), name.size() > longest_name ? "..." : "");
  }
  return text;
}

std::string describe_unit(const UnitReport& unit) {
  std::string text = fmt::format("\n{}: {}\n", unit.source.native(), name_of(unit.mode));
  if (!unit.cause.empty()) {
    text += fmt::format("  {} because {}\n", unit.mode == Mode::cached ? "looked at again" : "compiled", unit.cause);
  }
  if (!unit.reason.empty()) text += fmt::format("  {} because {}\n", name_of(unit.mode), unit.reason);
  text += indented(unit.sliced_output, "    | ");
  if (unit.tokens > 0) text += fmt::format("  the slice kept {} of {} tokens\n", unit.kept_tokens, unit.tokens);
  if (!unit.why_unsplit.empty()) text += fmt::format("  its kernels were not split because {}\n", unit.why_unsplit);
  return text + describe_steps(unit.steps) + describe_kernels(unit.kernels);
}

std::string explain_in_unit(Session& session, std::size_t position, std::string_view declaration) {
  UnitReport report;
  const Unit unit = prepare_unit(session, position, report, session.cancellation);
  if (!unit.plan.why_plain.empty()) return fmt::format("not sliced, as {}\n", unit.plan.why_plain);
  for (const Preprocessed& view : unit.views) {
    if (!view.ok()) return "it cannot be preprocessed now:\n" + view.diagnostics;
  }
  try {
    const slicer::Options slicing = slicer_options(session, unit, session.cancellation);
    return slicer::Slice(index_unit(unit, slicing), slicing).explain(declaration);
  } catch (const slicer::CannotSlice& refusal) {
    return fmt::format("not sliced, as the slicer refused: {}\n", refusal.what());
  }
}

}  // namespace

History require_history(std::string_view name, const BuildOptions& options) {
  if (auto history = read_history(Store(options.store), name)) return std::move(*history);
  constexpr std::size_t most_listed = 20;
  std::vector<std::string> names = built_names(options);
  names.resize(std::min(names.size(), most_listed));
  throw Error(ErrorKind::bad_value,
              fmt::format("the store {} knows no build of '{}'. {}", options.store.native(), name,
                          names.empty() ? "It has none at all; is FATWOOD_CACHE_DIR set as it was for the build?"
                                        : fmt::format("The latest are: {}", fmt::join(names, ", "))));
}

std::string explain_build(std::string_view name, const BuildOptions& options) {
  const History history = require_history(name, options);
  std::string text =
      fmt::format("{}: {} {:.2f} s\n", name, history.error.empty() ? "built in" : "failed after", history.seconds);
  text += indented(history.error, "  | ");
  for (const std::string& sentence : history.not_kept) text += sentence + '\n';
  for (const UnitReport& unit : history.units) text += describe_unit(unit);
  if (!history.steps.empty()) text += "\nthen\n" + describe_steps(history.steps);
  return text;
}

std::string trace_build(std::string_view name, const BuildOptions& options) {
  const History history = require_history(name, options);
  return trace_of(history.units, history.steps);
}

std::string explain_declaration(std::string_view name, std::string_view declaration, const BuildOptions& options) {
  const Request request = require_history(name, options).request_for_now();
  const Store store(options.store);
  Journal journal(options);
  Session session(request, options, store, journal, ask_wrappers(request, Cancellation(options.interrupted)));
  std::string text;
  for (std::size_t position = 0; position < request.sources.size(); ++position) {
    const std::string answer = explain_in_unit(session, position, declaration);
    text +=
        fmt::format("{}:\n  {}\n", request.sources[position].path.native(), replace_all(trim(answer), "\n", "\n  "));
  }
  return text;
}

bool was_not_kept(std::string_view name, const BuildOptions& options) {
  const auto history = read_history(Store(options.store), name);
  return history && !history->not_kept.empty();
}

std::vector<std::string> built_names(const BuildOptions& options) {
  std::vector<std::string> names;
  for (const History& history : read_histories(Store(options.store))) names.push_back(history.request.name);
  return names;
}

}  // namespace fatwood
