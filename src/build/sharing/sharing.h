#pragma once

#include <optional>
#include <string>

#include "build/journal.h"
#include "build/lookup.h"
#include "build/sharing/fitting.h"
#include "build/sharing/portable.h"
#include "build/sharing/remotes.h"
#include "store/store.h"

namespace fatwood {

// Finds a request's product among those that were built elsewhere, and passes on those that are built here.
class Sharing {
 public:
  // `store` is the one that the build would write to.
  Sharing(const Request& request, const RequestKeys& keys, const BuildOptions& options, const Store& store,
          Journal& journal);

  struct Found {
    Entry entry;
    Store store;
  };
  // Among imported parcels, and those of a tree that has moved. It starts no process and waits for nobody.
  [[nodiscard]] std::optional<Found> find_stored();
  [[nodiscard]] std::optional<Found> fetch();
  // Why the first parcel that was tried would not do; empty if there was none.
  [[nodiscard]] const std::string& misfit() const { return misfit_; }

  // Makes a parcel of a finished build, unless one of its results could not be kept, and sends it to the remotes.
  void offer(const Lookup& built);

 private:
  [[nodiscard]] bool is_wanted() const;
  [[nodiscard]] bool is_foreign(const Parcel& parcel) const;
  [[nodiscard]] std::optional<Entry> if_it_fits(const std::function<Entry()>& fit);
  [[nodiscard]] Fitting fitting_for(const Parcel& parcel, const Store& store) const;
  [[nodiscard]] Found adopt(Entry entry, const Store& store) const;
  void interruptibly(const std::function<void(const Cancellation&)>& work);

  const Request& request_;
  const RequestKeys& keys_;
  const BuildOptions& options_;
  Store store_;
  Surroundings here_{store_, request_.environment, request_.working_directory};
  Journal& journal_;
  PortableRequest portable_;
  Remotes remotes_;
  std::string misfit_;
};

}  // namespace fatwood
