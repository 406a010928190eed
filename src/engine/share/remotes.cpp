#include "engine/share/remotes.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/share/outages.h"

namespace fatwood {
namespace {

// Fetching is not given up before this, for so little could be gained.
constexpr double least_fetch_seconds = 3;
// A server that takes longer to answer could be waited for hundreds of times, and never time out.
constexpr double most_latency_for_steps = 1;

// Servers drop files one by one as they fill up.
struct Evicted : std::exception {};

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string trouble_in(const Error& error) {
  const bool is_damage = error.kind() == ErrorKind::damaged && dynamic_cast<const Untrusted*>(&error) == nullptr;
  return is_damage ? "it holds damaged files" : error.what();
}

}  // namespace

std::string warning_of(const RemoteAddress& remote, std::string_view trouble) {
  if (trouble == Untrusted().what()) {
    return fmt::format("warning: passing over builds on {}: {}. Give its writers FATWOOD_SIGNING_KEY.", remote.shown(),
                       trouble);
  }
  return fmt::format("warning: going on without the remote {}: {}", remote.shown(), trouble);
}

Remotes::Remotes(const BuildOptions& options, Store store, Warn warn)
    : keys_(options.keys), store_(std::move(store)), warn_(std::move(warn)) {
  for (const RemoteAddress& address : options.remotes) peers_.push_back({address});
}

Remotes::~Remotes() { save_usage(); }

void Remotes::save_usage() { add_usage(store_, std::exchange(usages_, {})); }

void Remotes::detach() {
  for (Peer& peer : peers_) peer.remote.reset();
  warn_ = nullptr;
  save_usage();
}

bool Remotes::takes_steps() const {
  return std::ranges::any_of(peers_, [](const Peer& peer) { return !peer.address.products_only; });
}

bool Remotes::Peer::is_for(bool is_product) const {
  return is_product || (!address.products_only && latency < most_latency_for_steps);
}

bool Remotes::is_writable() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(peers_, [](const Peer& peer) { return !peer.address.read_only && !peer.is_given_up; });
}

void Remotes::count(const Peer& peer, const Usage& usage) {
  const std::scoped_lock lock(mutex_);
  usages_[peer.address.shown()] += usage;
}

void Remotes::warn_once(Peer& peer, std::string_view trouble) {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(peer.is_warned_of, true)) warn_(peer.address, trouble);
}

bool Remotes::is_awake(Peer& peer) {
  const auto trouble = recent_outage(store_, peer.address.location);
  if (trouble) warn_once(peer, *trouble);
  const std::scoped_lock lock(mutex_);
  peer.is_given_up |= trouble.has_value();
  return !peer.is_given_up;
}

bool Remotes::use(Peer& peer, const std::function<bool(Remote&)>& work) try {
  std::unique_lock lock(mutex_);
  if (peer.is_given_up) return false;
  if (!peer.remote) peer.remote = std::make_unique<Remote>(peer.address);
  lock.unlock();
  const bool is_done = work(*peer.remote);
  lock.lock();
  if (const double latency = peer.remote->latency(); latency > 0) peer.latency = latency;
  return is_done;
} catch (const Evicted&) {
  return false;
} catch (const Error& error) {
  if (error.kind() == ErrorKind::interrupted) throw;
  if (dynamic_cast<const RemoteOutage*>(&error) != nullptr) note_outage(store_, peer.address.location, error.what());
  warn_once(peer, trouble_in(error));
  // Damage is cured by sending the result again.
  const std::scoped_lock lock(mutex_);
  peer.is_given_up |= error.kind() != ErrorKind::damaged;
  return false;
}

bool Remotes::try_entry(Peer& peer, const Entry& entry, bool can_be_made, const std::function<bool(const Offer&)>& take,
                        const Cancellation& cancellation) {
  const double seconds = static_cast<double>(entry.milliseconds) / 1000;
  const double allowed = can_be_made && seconds > 0 ? std::max(seconds, least_fetch_seconds) : priceless;
  const GetFile get = [&](const BlobId& file, const Cancellation& own) {
    const auto start = std::chrono::steady_clock::now();
    std::optional<std::string> bytes;
    const auto download = [&](Remote& remote) {
      try {
        bytes = remote.get(file, Cancellation([&] { return own.cancelled() || seconds_since(start) > allowed; }));
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::interrupted || own.cancelled()) throw;
        const std::scoped_lock lock(mutex_);
        peer.seconds_wasted += allowed;
        if (peer.seconds_wasted > peer.address.timeout_seconds) throw_too_slow(peer.address);
      }
      return bytes.has_value();
    };
    if (!use(peer, download)) throw Evicted();
    count(peer, {.bytes_served = bytes->size()});
    return std::move(*bytes);
  };
  const bool is_taken = take({entry, [&] { unpack_lists(entry, store_, get, cancellation); },
                              [&] { unpack_blobs(entry, store_, get, cancellation); }});
  if (is_taken) count(peer, {.hits = 1, .seconds_saved = seconds});
  return is_taken;
}

bool Remotes::fetch_from(Peer& peer, const Wanted& wanted, const std::function<bool(const Offer&)>& take,
                         const Cancellation& cancellation) {
  std::vector<std::string> entries;
  const auto list = [&](Remote& remote) {
    entries = remote.list(wanted.topic, cancellation);
    return true;
  };
  use(peer, list);
  for (const std::string& sealed : entries) count(peer, {.bytes_served = sealed.size()});
  const auto is_taken = [&](const std::string& sealed) {
    return use(peer, [&](Remote&) {
      const Entry entry = unseal(sealed, keys_);
      if (entry.topic != wanted.topic) throw Error(ErrorKind::damaged, "an entry is in the wrong list");
      return try_entry(peer, entry, wanted.seconds < priceless, take, cancellation);
    });
  };
  if (std::ranges::any_of(entries, is_taken)) return true;
  count(peer, {.misses = 1});
  return false;
}

bool Remotes::fetch(const Wanted& wanted, const std::function<bool(const Offer&)>& take,
                    const Cancellation& cancellation) {
  const auto is_near = [&](const Peer& peer) {
    const std::scoped_lock lock(mutex_);
    return peer.is_for(wanted.is_product) && 2 * peer.latency < wanted.seconds;
  };
  return std::ranges::any_of(peers_, [&](Peer& peer) {
    return is_near(peer) && is_awake(peer) && fetch_from(peer, wanted, take, cancellation);
  });
}

bool Remotes::fetch_version1(const Digest& key, const std::function<bool(BuildManifest&, const GetPart&)>& take,
                             const Cancellation& cancellation) {
  const auto is_taken = [&](Peer& peer, const BlobId& manifest_id) {
    return use(peer, [&](Remote& remote) {
      const GetPart get = [&](const BlobId& part) {
        auto bytes = remote.get(part, cancellation);
        if (!bytes) throw Evicted();
        count(peer, {.bytes_served = bytes->size()});
        return std::move(*bytes);
      };
      BuildManifest manifest(get(manifest_id));
      return take(manifest, get);
    });
  };
  // They have no signature.
  return keys_.trusted.empty() && std::ranges::any_of(peers_, [&](Peer& peer) {
           const bool is_found = use(peer, [&](Remote& remote) {
             return std::ranges::any_of(remote.list_files("fatwood 1 " + key.hex(), cancellation),
                                        [&](const BlobId& manifest) { return is_taken(peer, manifest); });
           });
           if (is_found) count(peer, {.hits = 1});
           return is_found;
         });
}

// The list comes last, so that nobody finds an entry before it is whole. A file that another thread is still sending is
// a miss for that moment.
bool Remotes::send_to(Peer& peer, const Packed& packed, const Cancellation& cancellation) {
  return use(peer, [&](Remote& remote) {
    const auto send_file = [&](std::size_t index, const Cancellation& own) {
      const auto& [id, bytes] = packed.files[index];
      if (const std::scoped_lock lock(mutex_); peer.is_given_up || !peer.sent.insert(id.sha256).second) return;
      remote.put(id, bytes, own);
      count(peer, {.bytes_sent = bytes.size()});
    };
    side_by_side(packed.files.size(), send_file, cancellation);
    const std::string sealed = seal(packed.entry, keys_);
    return use(peer, [&](Remote&) {
      remote.add_to_list(packed.entry.topic, sealed, cancellation);
      count(peer, {.bytes_sent = sealed.size()});
      return true;
    });
  });
}

std::size_t Remotes::send(const Cargo& cargo, const Cancellation& cancellation) {
  std::vector<Peer*> takers;
  for (Peer& peer : peers_) {
    const std::scoped_lock lock(mutex_);
    if (!peer.address.read_only && !peer.is_given_up && peer.is_for(cargo.is_product)) takers.push_back(&peer);
  }
  const auto packed = takers.empty() ? std::nullopt : pack(store_, cargo);
  return packed ? std::ranges::count_if(takers, [&](Peer* peer) { return send_to(*peer, *packed, cancellation); }) : 0;
}

void Remotes::send_later(Cargo cargo) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(cargo));
}

bool Remotes::has_waiting() const { return is_writable() && !waiting_.empty(); }

void Remotes::flush(const Cancellation& cancellation) {
  for (Peer& peer : peers_) is_awake(peer);
  // The last saves the most, should the process be killed. It also takes the place of any earlier one of its topic.
  std::vector<Cargo> all;
  std::set<std::string> topics;
  for (; !waiting_.empty(); waiting_.pop_back()) {
    if (topics.insert(waiting_.back().topic).second) all.push_back(std::move(waiting_.back()));
  }
  side_by_side(
      all.size(), [&](std::size_t index, const Cancellation& own) { send(all[index], own); }, cancellation);
  save_usage();
}

}  // namespace fatwood
