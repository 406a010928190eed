#include "engine/share/outages.h"

#include "base/binary.h"

namespace fatwood {
namespace {

constexpr std::string_view outage_records = "outage";
constexpr std::chrono::nanoseconds outage_length = std::chrono::minutes(1);

}  // namespace

std::optional<std::string> recent_outage(const Store& store, std::string_view address) {
  const auto record = store.read_record(outage_records, digest_of(address));
  if (!record) return std::nullopt;
  BinaryReader reader(*record);
  const std::int64_t age = now_ns() - static_cast<std::int64_t>(reader.number());
  return age >= 0 && age < outage_length.count() ? std::optional(std::string(reader.text())) : std::nullopt;
}

void note_outage(const Store& store, std::string_view address, std::string_view trouble) {
  try {
    store.put_record(outage_records, digest_of(address),
                     BinaryWriter().number(static_cast<std::uint64_t>(now_ns())).text(trouble).bytes());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next build finds out for itself
  }
}

}  // namespace fatwood
