#include "build/report.h"

#include <fmt/format.h>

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

}  // namespace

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
                             {"steps", to_json(unit.steps)}});
  }
  try {
    append_to_file(options.report, line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
  } catch (const Error& failure) {
    // A report that cannot be written must not cost the user a library, or hide a compiler's error.
    if (options.notice)
      options.notice(fmt::format("{}; set FATWOOD_REPORT to a file that can be written", failure.what()));
  }
}

void report(std::string_view name, const BuildOptions& options, const BuildResult& result) {
  append_report(name, options, result.units, result.steps, result.seconds, {});
}

void report_failure(std::string_view name, const BuildOptions& options, std::string_view error, double seconds) {
  append_report(name, options, {}, {}, seconds, error);
}

}  // namespace fatwood
