#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "engine/share/packing.h"
#include "remote/remote.h"

namespace fatwood {

// The shared stores of one build. None of them can fail it: trouble is a miss, with one warning for each remote.
class Remotes {
 public:
  using Warn = std::function<void(const RemoteAddress&, std::string_view trouble)>;
  // Unpacks the manifest's shared build if it fits, and says whether it did.
  using Take = std::function<bool(BuildManifest&, const GetPart&)>;

  Remotes(std::vector<RemoteAddress> addresses, Store store, Warn warn)
      : addresses_(std::move(addresses)), store_(std::move(store)), warn_(std::move(warn)) {}

  // Offers the shared builds under a key, remote by remote, until one is taken.
  void fetch(const Digest& key, const Take& take, const Cancellation& cancellation);
  // Sends a shared build to those that may be written, and returns how many have it.
  std::size_t publish(const SharedBuild& shared, const Cancellation& cancellation);

 private:
  // False if the work returned false, or could not be done.
  bool use(const RemoteAddress& address, const Cancellation& cancellation, const std::function<bool(Remote&)>& work);
  void warn_once(const RemoteAddress& address, std::string_view trouble);

  std::vector<RemoteAddress> addresses_;
  Store store_;
  Warn warn_;
  std::set<std::string> warned_of_;
  std::set<std::string> given_up_;
};

}  // namespace fatwood
