#include "engine/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"

namespace fatwood {
namespace {

using Json = nlohmann::json;

Json to_json(const std::vector<StepReport>& steps) {
  Json list = Json::array();
  for (const StepReport& step : steps) {
    list.push_back({{"name", step.name},
                    {"start", step.start},
                    {"seconds", step.seconds},
                    {"peak_memory", step.peak_memory},
                    {"cached", step.cached}});
  }
  return list;
}

Json to_json(const std::vector<KernelReport>& kernels) {
  Json list = Json::array();
  for (const KernelReport& kernel : kernels) {
    list.push_back({{"symbol", kernel.symbol}, {"seconds", kernel.seconds}, {"reused", kernel.reused}});
  }
  return list;
}

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

// A group is a "process". Events of one "thread" must not overlap, so a step takes the first that is free.
void add_to_trace(Json& events, std::size_t group, const std::string& title, std::vector<StepReport> steps) {
  const auto microseconds = [](double seconds) { return static_cast<std::int64_t>(seconds * 1e6); };
  events.push_back({{"ph", "M"}, {"name", "process_name"}, {"pid", group}, {"args", {{"name", title}}}});
  std::ranges::stable_sort(steps, {}, &StepReport::start);
  std::vector<double> busy_until;
  for (const StepReport& step : steps) {
    const std::size_t thread =
        std::ranges::find_if(busy_until, [&](double end) { return end < step.start; }) - busy_until.begin();
    busy_until.resize(std::max(busy_until.size(), thread + 1));
    busy_until[thread] = step.start + step.seconds;
    events.push_back({{"ph", "X"},
                      {"name", step.name},
                      {"pid", group},
                      {"tid", 1000 * group + thread},
                      {"ts", microseconds(step.start)},
                      {"dur", microseconds(step.seconds)},
                      {"args", {{"peak_memory", step.peak_memory}, {"cached", step.cached}}}});
  }
}

}  // namespace

std::string trace_of(const std::vector<UnitReport>& units, const std::vector<StepReport>& steps) {
  Json events = Json::array();
  std::size_t group = 0;
  for (const UnitReport& unit : units) {
    add_to_trace(events, ++group, fmt::format("{} ({})", unit.source.native(), name_of(unit.mode)), unit.steps);
  }
  add_to_trace(events, ++group, "all files", steps);
  return dump({{"traceEvents", events}});
}

void append_report(std::string_view name, const BuildOptions& options, const std::vector<UnitReport>& units,
                   const std::vector<StepReport>& steps, double seconds, std::string_view error) {
  if (options.report.empty()) return;
  Json line = {{"name", name}, {"seconds", seconds}, {"units", Json::array()}, {"steps", to_json(steps)}};
  if (!error.empty()) line["error"] = error;
  for (const UnitReport& unit : units) {
    line["units"].push_back({{"source", unit.source.native()},
                             {"mode", name_of(unit.mode)},
                             {"reason", unit.reason},
                             {"cause", unit.cause},
                             {"verdict", unit.verdict},
                             {"tokens", unit.tokens},
                             {"kept_tokens", unit.kept_tokens},
                             {"steps", to_json(unit.steps)},
                             {"why_unsplit", unit.why_unsplit},
                             {"kernels", to_json(unit.kernels)}});
  }
  try {
    append_to_file(options.report, dump(line));
  } catch (const Error& failure) {
    // A report that cannot be written must not cost the user a library, or hide a compiler's error.
    if (options.notice)
      options.notice(fmt::format("{}; set FATWOOD_REPORT to a file that can be written", failure.what()));
  }
}

std::string_view name_of(Mode mode) {
  switch (mode) {
    case Mode::cached:
      return "cached";
    case Mode::sliced:
      return "sliced";
    case Mode::widened:
      return "widened";
    case Mode::plain:
      break;
  }
  return "plain";
}

}  // namespace fatwood
