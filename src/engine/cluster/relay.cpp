#include "engine/cluster/relay.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <thread>

#include "base/compression.h"
#include "base/python.h"
#include "base/text.h"

namespace fatwood {
namespace {

constexpr double most_connecting_seconds = 30;

bool has_ended(const std::shared_future<ProcessResult>& process) {
  return process.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

Relay::Relay(const fs::path& python, const std::string& address, const Environment& environment,
             const fs::path& scratch, const Cancellation& cancellation)
    : folder_(scratch) {
  for (const char* name : {"inputs", "jobs", "replies"}) make_folders(folder_.path() / name);
  const Command command{python_command(python, "fatwood._batch.relay", {address, folder_.path()}), {}, environment};
  process_ = std::async(std::launch::async, [this, command] { return run_process(command, stop_); }).share();
  try {
    const auto cores = wait_for(folder_.path() / "cores", most_connecting_seconds, cancellation);
    if (cores) {
      cores_ = static_cast<unsigned>(parse_number(*cores).value_or(0));
      return;
    }
    if (!has_ended(process_)) throw Error(ErrorKind::system, "it does not answer");
    throw Error(ErrorKind::system, std::string(split(trim(process_.get().standard_error), '\n').back()));
  } catch (const std::exception&) {
    stop_.cancel();
    process_.wait();
    throw;
  }
}

// Ray ends the tasks of a driver that is gone.
Relay::~Relay() {
  stop_.cancel();
  process_.wait();
}

std::optional<std::string> Relay::wait_for(const fs::path& file, double seconds,
                                           const Cancellation& cancellation) const {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  const std::shared_future<ProcessResult> process = process_;
  while (!identify(file)) {
    cancellation.throw_if_cancelled();
    if (has_ended(process) || std::chrono::steady_clock::now() > deadline) return std::nullopt;
    std::this_thread::sleep_for(Cancellation::patience);
  }
  return read_file(file);
}

std::optional<Relay::Reply> Relay::run(std::string_view job,
                                       std::span<const std::pair<Digest, std::string_view>> inputs,
                                       const std::set<std::string>& shunned_nodes, double most_seconds,
                                       const Cancellation& cancellation) {
  std::vector<std::string> digests;
  for (const auto& [digest, bytes] : inputs) {
    const fs::path path = folder_.path() / "inputs" / digests.emplace_back(digest.hex());
    if (!identify(path)) write_file_atomically(path, compress(bytes));
  }
  const std::string number = std::to_string(jobs_++);
  const fs::path request = folder_.path() / "jobs" / number;
  const fs::path reply = folder_.path() / "replies" / number;
  write_file_atomically(request,
                        fmt::format("{}\n{}\n", fmt::join(digests, " "), fmt::join(shunned_nodes, " ")).append(job));
  const std::optional<std::string> text = wait_for(reply, most_seconds, cancellation);
  std::error_code absent;
  fs::remove(request, absent);
  fs::remove(reply, absent);
  if (!text || text->empty()) return std::nullopt;
  std::string_view rest = *text;
  const std::string node(trim(take_line(rest)));
  return Reply{node, std::string(rest)};
}

}  // namespace fatwood
