#pragma once

#include <deque>
#include <functional>
#include <limits>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/options.h"
#include "engine/share/packing.h"
#include "engine/share/version1.h"
#include "remote/remote.h"
#include "store/usage.h"

namespace fatwood {

// The shared stores of one build, for any number of threads. None of them can fail it: trouble is a miss, with one
// warning for each remote.
class Remotes {
 public:
  using Warn = std::function<void(const RemoteAddress&, std::string_view trouble)>;
  static constexpr double priceless = std::numeric_limits<double>::infinity();

  struct Wanted {
    std::string topic;
    double seconds = 0;  // that it would take to make instead
    bool is_product = false;
  };
  // An entry that was found. The functions put its parts into the store, and throw if that is not to be.
  struct Offer {
    const Entry& entry;
    std::function<void()> get_lists;
    std::function<void()> get_blobs;
  };

  Remotes(const BuildOptions& options, Store store, Warn warn);
  ~Remotes();

  [[nodiscard]] bool empty() const { return peers_.empty(); }
  [[nodiscard]] bool takes_steps() const;
  [[nodiscard]] bool is_writable() const;

  // Offers the entries of a topic, remote by remote, until one is taken. It passes over a remote that is too far away,
  // and gives up an entry that takes longer to fetch than it took to make.
  bool fetch(const Wanted& wanted, const std::function<bool(const Offer&)>& take, const Cancellation& cancellation);
  bool fetch_version1(const Digest& key, const std::function<bool(BuildManifest&, const GetPart&)>& take,
                      const Cancellation& cancellation);

  // Sends it to those that may be written, even if they have timed out lately, and returns how many have it.
  std::size_t send(const Cargo& cargo, const Cancellation& cancellation);
  void send_later(Cargo cargo);

  // The rest are for the end of the build, when no other thread uses it.
  [[nodiscard]] bool has_waiting() const;
  // Sends all that waits, side by side.
  void flush(const Cancellation& cancellation);
  // Closes the connections and forgets whom to warn, so that it can outlast the build.
  void detach();
  void set_warn(Warn warn) { warn_ = std::move(warn); }

 private:
  struct Peer {
    RemoteAddress address;
    std::unique_ptr<Remote> remote;
    bool is_warned_of = false;
    bool is_given_up = false;
    double latency = 0;          // 0 until it is known
    double seconds_wasted = 0;   // on downloads that were given up
    std::set<std::string> sent;  // files

    [[nodiscard]] bool is_for(bool is_product) const;
  };

  // False if the work returned false, or could not be done.
  bool use(Peer& peer, const std::function<bool(Remote&)>& work);
  bool is_awake(Peer& peer);
  bool fetch_from(Peer& peer, const Wanted& wanted, const std::function<bool(const Offer&)>& take,
                  const Cancellation& cancellation);
  bool try_entry(Peer& peer, const Entry& entry, bool can_be_made, const std::function<bool(const Offer&)>& take,
                 const Cancellation& cancellation);
  bool send_to(Peer& peer, const Packed& packed, const Cancellation& cancellation);
  void warn_once(Peer& peer, std::string_view trouble);
  void count(const Peer& peer, const Usage& usage);
  void save_usage();

  Keys keys_;
  Store store_;
  Warn warn_;
  mutable std::mutex mutex_;  // guards the rest
  std::deque<Peer> peers_;
  std::vector<Cargo> waiting_;
  Usages usages_;
};

// The warning for a remote that is passed over.
[[nodiscard]] std::string warning_of(const RemoteAddress& remote, std::string_view trouble);

}  // namespace fatwood
