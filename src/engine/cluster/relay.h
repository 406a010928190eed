#pragma once

#include <atomic>
#include <future>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "base/files.h"
#include "base/process.h"

namespace fatwood {

// A Python process that hands jobs to Ray, so that the caller's own needs no connection. They talk through the files of
// a folder, as python/fatwood/_batch/relay.py describes. For any number of threads.
class Relay {
 public:
  // Returns once it is connected. Throws Error(system) with the reason if it is not, within half a minute.
  Relay(const fs::path& python, const std::string& address, const Environment& environment, const fs::path& scratch,
        const Cancellation& cancellation);
  ~Relay();

  [[nodiscard]] unsigned cores() const { return cores_; }

  struct Reply {
    std::string node;
    std::string bytes;
  };
  // Inputs go by their digests, each once. Nothing if the job was lost, took too long, or had no node to go to.
  [[nodiscard]] std::optional<Reply> run(std::string_view job,
                                         std::span<const std::pair<Digest, std::string_view>> inputs,
                                         const std::set<std::string>& shunned_nodes, double most_seconds,
                                         const Cancellation& cancellation);

 private:
  // Nothing if the process has ended first, or the time is up.
  [[nodiscard]] std::optional<std::string> wait_for(const fs::path& file, double seconds,
                                                    const Cancellation& cancellation) const;

  TemporaryFolder folder_;
  Cancellation stop_;
  std::shared_future<ProcessResult> process_;
  unsigned cores_ = 0;
  std::atomic<std::uint64_t> jobs_ = 0;
};

}  // namespace fatwood
