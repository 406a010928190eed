#include "engine/share/outages.h"

#include <algorithm>

#include "base/binary.h"

namespace fatwood {
namespace {

constexpr std::string_view outage_records = "outage";
constexpr std::chrono::nanoseconds first_outage = std::chrono::minutes(1);
constexpr std::chrono::nanoseconds longest_outage = std::chrono::hours(1);

struct Outage {
  std::int64_t age_ns = 0;
  std::int64_t length_ns = 0;
  std::string trouble;
};

// With no length if there was none.
Outage last_outage(const Store& store, std::string_view address) {
  const auto record = store.read_record(outage_records, Hasher().add(address).finish());
  if (!record) return {};
  BinaryReader reader(*record);
  const Outage last{now_ns() - static_cast<std::int64_t>(reader.number()), static_cast<std::int64_t>(reader.number()),
                    std::string(reader.text())};
  return last.age_ns >= 0 ? last : Outage();
}

}  // namespace

std::optional<std::string> recent_outage(const Store& store, std::string_view address) {
  const Outage last = last_outage(store, address);
  return last.age_ns < last.length_ns ? std::optional(last.trouble) : std::nullopt;
}

void note_outage(const Store& store, std::string_view address, std::string_view trouble) {
  const Outage last = last_outage(store, address);
  if (last.age_ns < last.length_ns) return;
  // A package's build asks again as soon as it may, and for as long as it lasts.
  const bool goes_on = last.age_ns < 2 * last.length_ns;
  const std::int64_t length = goes_on ? std::min(8 * last.length_ns, longest_outage.count()) : first_outage.count();
  BinaryWriter writer;
  writer.number(static_cast<std::uint64_t>(now_ns())).number(static_cast<std::uint64_t>(length)).text(trouble);
  try {
    store.put_record(outage_records, Hasher().add(address).finish(), writer.bytes());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next build finds out for itself
  }
}

}  // namespace fatwood
