#include "engine/share/shared_actions.h"

namespace fatwood {
namespace {

// Keys cover the release, so no other release reads these entries.
std::string topic_of_action(const Digest& key) { return "fatwood 2 action " + key.hex(); }

}  // namespace

// To verify is to compile.
SharedActions::SharedActions(Remotes* remotes, const Surroundings& here, const BuildOptions& options)
    : remotes_(remotes != nullptr && remotes->takes_steps() && !options.verify ? remotes : nullptr),
      here_(here),
      can_fetch_(remotes_ != nullptr && !options.rebuild) {}

std::optional<Inputs> SharedActions::inputs_here(std::string_view fingerprints, const Remotes::Offer& offer) {
  Inputs inputs{.lists = names_of(offer.entry.lists)};
  Hasher hasher;
  for (const Digest& list : inputs.lists) hasher.add(list);
  const Digest key = hasher.add(fingerprints).finish();
  if (const std::scoped_lock lock(mutex_); checked_.contains(key)) return checked_[key];
  std::optional<Fingerprints> ours = import_fingerprints(fingerprints, here_);
  if (ours) offer.get_lists();
  const bool holds = ours && !Freshness(here_).first_change(inputs);
  if (holds) inputs.add(Inputs{.fingerprints = std::move(*ours)});
  const std::scoped_lock lock(mutex_);
  return checked_[key] = holds ? std::optional(std::move(inputs)) : std::nullopt;
}

std::optional<ActionResult> SharedActions::fetch(const Digest& key, double seconds, const ActionCache::Accept& accept,
                                                 const Cancellation& cancellation) {
  std::optional<ActionResult> found;
  const auto take = [&](const Remotes::Offer& offer) {
    BinaryReader head(offer.entry.head);
    std::optional<Inputs> inputs = inputs_here(head.text(), offer);
    if (!inputs) return false;
    offer.get_blobs();
    ActionResult result{.outputs = names_of(offer.entry.blobs),
                        .printed = std::string(head.text()),
                        .inputs = std::move(*inputs),
                        .exact = head.digest(),
                        .seconds = static_cast<double>(offer.entry.milliseconds) / 1000};
    if (!accept || accept(result)) found = std::move(result);
    return found.has_value();
  };
  if (can_fetch_) remotes_->fetch({topic_of_action(key), seconds}, take, cancellation);
  return found;
}

void SharedActions::offer(const Digest& key, const ActionResult& result) const {
  if (!can_offer() || !result.inputs.why_not_kept().empty() || !result.side_outputs.empty()) return;
  BinaryWriter head;
  head.text(export_fingerprints(result.inputs.fingerprints)).text(result.printed).digest(result.exact);
  remotes_->send_later({topic_of_action(key), head.bytes(), result.outputs, result.inputs.lists, result.seconds});
}

}  // namespace fatwood
