#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "base/path.h"
#include "engine/options.h"
#include "engine/report/reports.h"
#include "plan/request.h"

namespace fatwood {

class Lease;

struct BuildResult {
  fs::path artifact;              // in the store, immutable, with no suffix
  Digest digest;                  // of its content
  fs::path store;                 // the one that has it
  std::string warnings;           // the compilers' output, also when nothing had to run
  std::vector<Digest> inputs;     // saved lists of the files that the compilers read
  std::vector<UnitReport> units;  // one per source
  std::vector<StepReport> steps;  // those that belong to no source
  double seconds = 0;
  bool is_from_elsewhere = false;      // then the inputs also have files that the compilers may have read
  std::shared_ptr<const Lease> lease;  // keeps the artifact from being pruned

  [[nodiscard]] bool is_at(const fs::path& path) const;
  [[nodiscard]] std::vector<std::string> files_read() const;
};

// Returns the request's product, and runs only what the store lacks. Any number of threads may call it.
// Throws Error: build_failed (the message is the compilers' output alone), missing_file, missing_tool, bad_value,
// interrupted or system. The request's generated files are never written; the front end may do that for people to read.
[[nodiscard]] BuildResult build(const Request& request, const BuildOptions& options);

// What build would return if it has nothing to run. Starts no process but a wrapper script, waits for nobody and
// reports nothing.
[[nodiscard]] std::optional<BuildResult> find_fresh(const Request& request, const BuildOptions& options);

// The same, but it also asks the remotes.
[[nodiscard]] std::optional<BuildResult> find_anywhere(const Request& request, const BuildOptions& options);

// These append a line to the report file, if there is one: for a result of find_fresh, and for a load that failed
// before it came to build, which writes its own.
void report(std::string_view name, const BuildOptions& options, const BuildResult& result);
void report_failure(std::string_view name, const BuildOptions& options, std::string_view error, double seconds);

// Makes the artifact appear at `destination`, by rename, and does nothing if it is there already. False if it is not
// there and the folder cannot be written. Another build may replace it at any time, so load result.artifact itself.
bool place(const BuildResult& result, const fs::path& destination);

}  // namespace fatwood
