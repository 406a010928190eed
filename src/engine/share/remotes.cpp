#include "engine/share/remotes.h"

#include <algorithm>

namespace fatwood {
namespace {

// A remote that timed out is left alone for a while by every process that uses the store, or each build would wait.
constexpr std::string_view outage_records = "outage";
constexpr std::chrono::nanoseconds outage_length = std::chrono::minutes(1);

std::optional<std::string> recent_outage(const Store& store, const RemoteAddress& address) {
  const auto record = store.read_record(outage_records, digest_of(address.location));
  if (!record) return std::nullopt;
  BinaryReader reader(*record);
  const std::int64_t age = now_ns() - static_cast<std::int64_t>(reader.number());
  return age >= 0 && age < outage_length.count() ? std::optional(std::string(reader.text())) : std::nullopt;
}

void note_outage(const Store& store, const RemoteAddress& address, std::string_view trouble) {
  try {
    store.put_record(outage_records, digest_of(address.location),
                     BinaryWriter().number(static_cast<std::uint64_t>(now_ns())).text(trouble).bytes());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next build finds out for itself
  }
}

// The number is the version of packing.cpp's format. Releases that differ in it do not see each other's shared builds.
std::string topic_of(const Digest& key) { return "fatwood 1 " + key.hex(); }

// Servers drop files one by one as they fill up.
struct Evicted : std::exception {};

bool offer(Remote& remote, const BlobId& manifest_id, const Remotes::Take& take) {
  const GetPart get = [&](const BlobId& part) {
    auto bytes = remote.get(part);
    if (!bytes) throw Evicted();
    return std::move(*bytes);
  };
  try {
    BuildManifest manifest(get(manifest_id));
    return take(manifest, get);
  } catch (const Evicted&) {
    return false;
  }
}

}  // namespace

void Remotes::warn_once(const RemoteAddress& address, std::string_view trouble) {
  if (warned_of_.insert(address.location).second) warn_(address, trouble);
}

bool Remotes::use(const RemoteAddress& address, const Cancellation& cancellation,
                  const std::function<bool(Remote&)>& work) {
  if (given_up_.contains(address.location)) return false;
  if (const auto trouble = recent_outage(store_, address)) {
    warn_once(address, *trouble);
    return false;
  }
  try {
    Remote remote(address, cancellation);
    return work(remote);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    if (dynamic_cast<const RemoteTimeout*>(&error) != nullptr) note_outage(store_, address, error.what());
    // Damage is cured by sending the shared build again.
    if (error.kind() != ErrorKind::damaged) given_up_.insert(address.location);
    warn_once(address, error.kind() == ErrorKind::damaged ? "it holds damaged files" : error.what());
    return false;
  }
}

void Remotes::fetch(const Digest& key, const Take& take, const Cancellation& cancellation) {
  for (const RemoteAddress& address : addresses_) {
    const auto look = [&](Remote& remote) {
      // The newest comes first, so a damaged shared build does not hide the one that was sent to replace it.
      return std::ranges::any_of(remote.list(topic_of(key)),
                                 [&](const BlobId& manifest) { return offer(remote, manifest, take); });
    };
    if (use(address, cancellation, look)) return;
  }
}

std::size_t Remotes::publish(const SharedBuild& shared, const Cancellation& cancellation) {
  // The list comes last, so that nobody finds a shared build before it is whole.
  const auto send = [&](Remote& remote) {
    const auto manifest =
        pack(store_, shared, [&](const BlobId& part, std::string_view bytes) { remote.put(part, bytes); });
    if (!manifest) return false;
    const BlobId id = BlobId::to(*manifest);
    remote.put(id, *manifest);
    remote.add_to_list(topic_of(shared.key), id);
    return true;
  };
  return std::ranges::count_if(
      addresses_, [&](const RemoteAddress& address) { return !address.read_only && use(address, cancellation, send); });
}

}  // namespace fatwood
