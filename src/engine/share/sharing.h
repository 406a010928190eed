#pragma once

#include <optional>
#include <string>

#include "engine/cache/stored_build.h"
#include "engine/report/journal.h"
#include "engine/share/portable.h"
#include "engine/share/relocation.h"
#include "engine/share/remotes.h"
#include "store/store.h"

namespace fatwood {

// Finds a request's product among those that were built elsewhere, and passes on those that are built here.
class Sharing {
 public:
  // `store` is the one that the build would write to.
  Sharing(const Request& request, const RequestActions& actions, const BuildOptions& options, const Store& store,
          Journal& journal);

  struct Found {
    ActionResult result;
    Store store;
  };
  // Among imported shared builds, and those of a tree that has moved. It starts no process and waits for nobody.
  [[nodiscard]] std::optional<Found> find_stored();
  [[nodiscard]] std::optional<Found> fetch();
  // Why the first shared build that was tried would not do; empty if there was none.
  [[nodiscard]] const std::string& mismatch() const { return mismatch_; }

  // Makes a shared build of a finished build, unless one of its results could not be kept, and leaves it for the
  // remotes.
  void offer(const StoredBuild& built);

  [[nodiscard]] Remotes& remotes() const { return *remotes_; }
  // Sends what the build has made, or leaves that to the options' chores. It is the last call.
  void finish();

 private:
  [[nodiscard]] bool is_wanted() const;
  [[nodiscard]] bool is_foreign(const SharedBuild& shared) const;
  [[nodiscard]] std::optional<ActionResult> if_it_fits(const std::function<ActionResult()>& fit);
  [[nodiscard]] Relocation relocation_of(const SharedBuild& shared, const Store& store) const;
  [[nodiscard]] std::optional<ActionResult> from_remotes(const Cancellation& cancellation);
  [[nodiscard]] Found adopt(ActionResult result, const Store& store) const;
  void interruptibly(const std::function<void(const Cancellation&)>& work);

  const Request& request_;
  const RequestActions& actions_;
  const BuildOptions& options_;
  Store store_;
  Surroundings here_{store_, request_.environment, request_.working_directory};
  Journal& journal_;
  PortableRequest portable_;
  std::unique_ptr<Remotes> remotes_;
  std::string mismatch_;
};

}  // namespace fatwood
