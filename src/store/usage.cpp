// The file has lines of five numbers and a tier. Builds append to it without a lock, and sum it up when it is long.
#include "store/usage.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/system.h"
#include "base/text.h"

namespace fatwood {
namespace {

constexpr std::uint64_t longest_usage_file = 65536;

fs::path usage_path(const Store& store) { return store.folder() / "usage"; }

Usages parse_usage(const std::string& text) {
  Usages usages;
  for (std::string_view line : split(text, '\n')) {
    std::array<std::uint64_t, 5> numbers{};
    for (std::uint64_t& number : numbers) {
      const std::size_t space = line.find(' ');
      const auto parsed = space == std::string_view::npos ? std::nullopt : parse_number(line.substr(0, space));
      number = parsed.value_or(0);
      line.remove_prefix(parsed ? space + 1 : line.size());
    }
    const auto [hits, misses, served, sent, milliseconds] = numbers;
    if (!line.empty())
      usages[std::string(line)] += {hits, misses, served, sent, static_cast<double>(milliseconds) / 1000};
  }
  return usages;
}

void append_usage(const fs::path& path, const Usages& usages) {
  std::string lines;
  for (const auto& [tier, usage] : usages) {
    lines += fmt::format("{} {} {} {} {} {}\n", usage.hits, usage.misses, usage.bytes_served, usage.bytes_sent,
                         std::llround(1000 * usage.seconds_saved), tier);
  }
  if (!lines.empty()) append_to_file(path, lines);
}

}  // namespace

Usage& Usage::operator+=(const Usage& more) {
  return *this = {hits + more.hits, misses + more.misses, bytes_served + more.bytes_served,
                  bytes_sent + more.bytes_sent, seconds_saved + more.seconds_saved};
}

void add_usage(const Store& store, const Usages& usages) try {
  const fs::path path = usage_path(store);
  append_usage(path, usages);
  if (identify(path).value_or(FileIdentity()).size < longest_usage_file) return;
  const fs::path taken = store.folder() / "scratch" / unique_name();
  if (!rename_over(path, taken)) return;
  append_usage(path, parse_usage(read_file(taken)));
  std::error_code ignored;
  fs::remove(taken, ignored);
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): a store that cannot be written still serves loads
}

Usages read_usage(const Store& store) { return parse_usage(try_read_file(usage_path(store)).value_or("")); }

}  // namespace fatwood
