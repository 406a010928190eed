#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "base/path.h"
#include "plan/request.h"
#include "remote/address.h"

namespace fatwood {

class Lease;
class Scheduler;

struct BuildOptions {
  static constexpr unsigned most_jobs = 1024;

  fs::path store;       // FATWOOD_CACHE_DIR
  fs::path report;      // FATWOOD_REPORT; empty for none
  bool slice = true;    // FATWOOD_SLICE
  bool verify = false;  // FATWOOD_VERIFY
  unsigned jobs = 0;    // MAX_JOBS; 0 for as many as there are cores to use

  bool disabled = false;                                // FATWOOD_DISABLE
  bool rebuild = false;                                 // FATWOOD_REBUILD
  bool no_compile = false;                              // FATWOOD_NO_COMPILE
  std::uint64_t store_limit = std::uint64_t{10} << 30;  // FATWOOD_CACHE_SIZE
  std::vector<RemoteAddress> remotes;                   // FATWOOD_REMOTE
  std::shared_ptr<Scheduler> scheduler;                 // null for one of the build's own

  // These may be empty, and are called only on the thread that called build.
  // Asked about 50 times a second while anything runs or waits. True kills the compilers.
  std::function<bool()> interrupted;
  // For verbose builds: whole lines of commands, progress and the compilers' warnings, which need not be UTF-8.
  std::function<void(std::string_view)> log;
  // For what the user should hear even from a quiet build, such as whom a long wait is for. One line, with no ending.
  std::function<void(std::string_view)> notice;
  // A few times a second while compilers run: one line, with no ending, that takes the place of the one before.
  std::function<void(std::string_view)> progress;

  // Throws Error(bad_value), naming the variable.
  [[nodiscard]] static BuildOptions from_environment(const Environment& environment);
};

enum class Mode : std::uint8_t { cached, sliced, widened, plain };

[[nodiscard]] std::string_view name_of(Mode mode);

struct StepReport {
  std::string name;  // such as "preprocess host", "cicc compute_90" or "link"
  double start = 0;  // seconds since the build began
  double seconds = 0;
  std::uint64_t peak_memory = 0;  // bytes; 0 for work inside this process
  bool cached = false;
};

struct UnitReport {
  fs::path source;
  Mode mode = Mode::plain;
  std::string reason;         // why the mode is `widened` or `plain`
  std::string cause;          // why it was not `cached`, such as the input that changed
  std::string sliced_output;  // what a sliced step said when it failed
  std::string verdict;        // "same" or "different" if the code was compared with that of the whole text
  std::size_t tokens = 0;
  std::size_t kept_tokens = 0;
  std::vector<StepReport> steps;
};

struct BuildResult {
  fs::path artifact;              // in the store, immutable, with no suffix
  Digest digest;                  // of its content
  fs::path store;                 // the one that has it
  std::string warnings;           // the compilers' output, also when nothing had to run
  std::vector<Digest> inputs;     // saved lists of the files that the compilers read
  std::vector<UnitReport> units;  // one per source
  std::vector<StepReport> steps;  // those that belong to no source
  double seconds = 0;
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
