#include "engine/unit/needed_bodies.h"

#include <algorithm>

#include "base/binary.h"

namespace fatwood {
namespace {

constexpr std::string_view bodies_kind = "bodies";

Digest bodies_key(const Unit& unit) {
  return Hasher().add(unit.plan.host_fingerprint).add(static_cast<std::uint64_t>(unit.source.language)).finish();
}

}  // namespace

std::vector<std::string> needed_bodies(const Session& session, const Unit& unit) {
  const auto record = session.store.read_record(bodies_kind, bodies_key(unit));
  return record ? BinaryReader(*record).texts() : std::vector<std::string>();
}

void remember_needed_bodies(const Session& session, const Unit& unit, const std::vector<std::string>& bodies) {
  // Each makes every later slice a little larger, so the oldest are forgotten.
  constexpr std::size_t most_remembered = 2000;
  const FileLock lock = session.store.lock(bodies_key(unit), session.cancellation);
  std::vector<std::string> known = needed_bodies(session, unit);
  for (const std::string& body : bodies) {
    if (std::ranges::count(known, body) == 0) known.insert(known.begin(), body);
  }
  known.resize(std::min(known.size(), most_remembered));
  session.store.put_record(bodies_kind, bodies_key(unit), BinaryWriter().texts(known).bytes());
}

}  // namespace fatwood
