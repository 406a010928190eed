#include "engine/share/shared_sources.h"

#include <fmt/format.h>

#include "action/rules.h"
#include "flags/summary.h"
#include "plan/module_name.h"
#include "toolchain/nvcc/nvcc.h"

namespace fatwood {

// A single source comes with its product, and the versions that edits make in a process serve no other.
SharedSources::SharedSources(Remotes* remotes, const Request& request, const RequestActions& actions,
                             const BuildOptions& options, const Surroundings& here, Journal& journal)
    : remotes_(remotes), request_(request), actions_(actions), options_(options), here_(here), journal_(journal) {
  if (remotes == nullptr || !remotes->takes_steps() || options.verify || request.sources.size() < 2 ||
      has_later_version(request)) {
    remotes_ = nullptr;
  }
}

std::optional<Request> SharedSources::alone(std::size_t position) const {
  const Source& source = request_.sources[position];
  if (remotes_ == nullptr || (source.language == Language::cuda && !request_.lazy_compiler.empty()))
    return std::nullopt;
  // As a library, since the paths of an object's request are those of the launcher.
  Request request{.name = request_.name,
                  .sources = {source},
                  .generated = request_.generated,
                  .cxx = request_.cxx,
                  .nvcc = request_.nvcc,
                  .hipcc = request_.hipcc,
                  .working_directory = request_.working_directory,
                  .environment = request_.environment};
  return asks_for_side_outputs(request) ? std::nullopt : std::optional(std::move(request));
}

std::string SharedSources::topic_of(std::size_t position, const PortableRequest& portable) const {
  Hasher hasher;
  hasher.add(rules_digest()).add(portable.key).add(static_cast<std::uint64_t>(request_.product));
  if (request_.sources[position].language != Language::cxx) {
    hasher.add(module_id(request_, position)).add(std::uint64_t{options_.split});
  }
  return "fatwood 2 source " + hasher.finish().hex();
}

std::optional<ActionResult> SharedSources::fetch(std::size_t position, double seconds,
                                                 const Cancellation& cancellation) const {
  const std::optional<Request> request = can_fetch() ? alone(position) : std::nullopt;
  if (!request) return std::nullopt;
  const PortableRequest portable(*request, options_);
  std::optional<ActionResult> found;
  const auto take = [&](const Remotes::Offer& offer) {
    const SharedBuild shared = shared_build_in(offer.entry);
    try {
      Relocation relocation(*request, actions_, portable, shared, here_.store, here_);
      offer.get_lists();
      relocation.check_inputs();
      offer.get_blobs();
      found = relocation.finish(true);
      found->plain = offer.entry.head.ends_with('p');
    } catch (const Mismatch& mismatch) {
      journal_.log(fmt::format("An object of {} from elsewhere will not do, as {}", request->sources[0].path.native(),
                               mismatch.what()));
    }
    return found.has_value();
  };
  remotes_->fetch({topic_of(position, portable), seconds}, take, cancellation);
  return found;
}

void SharedSources::offer(std::size_t position, const ActionResult& result) const {
  const std::optional<Request> request = alone(position);
  if (!request || !remotes_->is_writable() || !result.side_outputs.empty()) return;
  const PortableRequest portable(*request, options_);
  const std::optional<SharedBuild> shared = shared_build_of(result, request->name, actions_, portable);
  if (!shared) return;
  Cargo cargo = cargo_of(*shared);
  cargo.topic = topic_of(position, portable);
  cargo.head += result.plain ? 'p' : 's';
  cargo.is_product = false;
  remotes_->send_later(std::move(cargo));
}

}  // namespace fatwood
