#include "base/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <limits>
#include <thread>
#include <vector>

#include "base/files.h"
#include "base/text.h"

namespace fatwood {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

std::string read_or_empty(const fs::path& path) { return try_read_file(path).value_or(""); }

std::optional<std::uint64_t> read_number(const fs::path& path) { return parse_number(trim(read_or_empty(path))); }

// The folders of this process's control group and of all its ancestors, any of which may set a limit. Version 1 has a
// tree for each controller, and version 2 has one for all.
std::vector<fs::path> control_groups(const fs::path& root, std::string_view controller) {
  std::vector<fs::path> folders;
  const std::string membership = read_or_empty(root / "proc/self/cgroup");
  for (const std::string_view line : split(membership, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const bool unified = fields[1].empty();
    if (!unified && std::ranges::count(split(fields[1], ','), controller) == 0) continue;
    folders.push_back(root / "sys/fs/cgroup" / (unified ? "" : controller));
    for (const fs::path& part : fs::path(fields[2]).relative_path()) folders.push_back(folders.back() / part);
  }
  return folders;
}

// Above memory.high nothing is killed, but a compiler is slowed to a crawl.
std::uint64_t memory_limit(const fs::path& group) {
  std::uint64_t limit = unlimited;
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    limit = std::min(limit, read_number(group / file).value_or(unlimited));
  }
  return limit;
}

// What the system cannot take back. Shared memory, such as a data loader's, is filed with the caches, but is none.
std::uint64_t memory_held(const fs::path& group) {
  const std::string usage = '\n' + read_or_empty(group / "memory.stat");
  const auto bytes = [&](std::string_view label) { return number_after(usage, label).value_or(0); };
  return contains(usage, "\ntotal_rss ") ? bytes("\ntotal_rss ") + bytes("\ntotal_shmem ")
                                         : bytes("\nanon ") + bytes("\nshmem ");
}

std::uint64_t system_memory(const fs::path& root, std::string_view label) {
  const auto kibibytes = number_after(read_or_empty(root / "proc/meminfo"), label);
  return kibibytes ? *kibibytes * 1024 : unlimited;
}

}  // namespace

unsigned Machine::cores() const {
  cpu_set_t allowed;
  std::uint64_t cores =
      ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : std::thread::hardware_concurrency();
  for (const fs::path& group : control_groups(root_, "cpu")) {
    const std::string maximum = read_or_empty(group / "cpu.max");
    const auto fields = split(trim(maximum), ' ');
    const auto quota = fields.size() == 2 ? parse_number(fields[0]) : read_number(group / "cpu.cfs_quota_us");
    const auto period = fields.size() == 2 ? parse_number(fields[1]) : read_number(group / "cpu.cfs_period_us");
    if (quota && period && *period > 0) cores = std::min(cores, (*quota + *period - 1) / *period);
  }
  return static_cast<unsigned>(std::max<std::uint64_t>(cores, 1));
}

std::uint64_t Machine::total_memory() const {
  std::uint64_t total = system_memory(root_, "MemTotal:");
  for (const fs::path& group : control_groups(root_, "memory")) {
    total = std::min(total, memory_limit(group));
  }
  return total;
}

std::uint64_t Machine::free_memory() const {
  std::uint64_t free = system_memory(root_, "MemAvailable:");
  for (const fs::path& group : control_groups(root_, "memory")) {
    const std::uint64_t limit = memory_limit(group);
    if (limit != unlimited) free = std::min(free, limit - std::min(limit, memory_held(group)));
  }
  return free;
}

std::string Machine::processor() const {
  const std::string all = read_or_empty(root_ / "proc/cpuinfo");
  std::string description;
  for (const std::string_view line : split(std::string_view(all).substr(0, all.find("\n\n")), '\n')) {
    for (const std::string_view label : {"vendor_id", "cpu family", "model", "flags", "Features", "CPU "}) {
      if (line.starts_with(label)) description.append(line).append("\n");
    }
  }
  return description;
}

std::string this_process() {
  // Numbers of processes are used again, so the moment of its start is added. That is the 20th field after the name.
  constexpr std::size_t start_field = 20;
  const std::string status = try_read_file("/proc/self/stat").value_or("");
  const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
  return host_name() + ' ' + std::to_string(getpid()) + ' ' +
         std::string(fields.size() > start_field ? fields[start_field] : "");
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace fatwood
