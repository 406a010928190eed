#pragma once

#include <optional>

#include "engine/report/journal.h"
#include "engine/share/relocation.h"
#include "engine/share/remotes.h"

namespace fatwood {

// The objects of a request's sources on the remotes, for any number of threads. They travel as products do, and so to
// other folders too.
class SharedSources {
 public:
  SharedSources(Remotes* remotes, const Request& request, const RequestActions& actions, const BuildOptions& options,
                const Surroundings& here, Journal& journal);

  [[nodiscard]] bool can_fetch() const { return remotes_ != nullptr && !options_.rebuild; }
  // `seconds` is how long the source is expected to take.
  [[nodiscard]] std::optional<ActionResult> fetch(std::size_t position, double seconds,
                                                  const Cancellation& cancellation) const;
  void offer(std::size_t position, const ActionResult& result) const;

 private:
  // A request for that source alone. Nothing if its objects cannot travel.
  [[nodiscard]] std::optional<Request> alone(std::size_t position) const;
  [[nodiscard]] std::string topic_of(std::size_t position, const PortableRequest& portable) const;

  Remotes* remotes_;
  const Request& request_;
  const RequestActions& actions_;
  const BuildOptions& options_;
  Surroundings here_;
  Journal& journal_;
};

}  // namespace fatwood
