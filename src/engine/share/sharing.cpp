#include "engine/share/sharing.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/chores.h"
#include "flags/summary.h"
#include "plan/module_name.h"
#include "schedule/task_pool.h"

namespace fatwood {
namespace {

// The product, with all that its sources' compiles have read, printed and taken.
ActionResult with_units(const StoredBuild& built) {
  ActionResult all{.outputs = built.product->outputs, .inputs = built.product->inputs, .seconds = built.seconds()};
  for (const auto& unit : built.units) {
    all.printed += unit->printed;
    all.inputs.add(unit->inputs);
  }
  all.printed += built.product->printed;
  return all;
}

}  // namespace

Sharing::Sharing(const Request& request, const RequestActions& actions, const BuildOptions& options, const Store& store,
                 Journal& journal)
    : request_(request),
      actions_(actions),
      options_(options),
      store_(store),
      journal_(journal),
      portable_(request, options),
      remotes_(
          std::make_unique<Remotes>(options, store, [&journal](const RemoteAddress& remote, std::string_view trouble) {
            journal.notice(warning_of(remote, trouble));
          })) {
  for (const RemoteAddress& remote : options.remotes) {
    if (!remote.passes_over_proxy || !is_wanted()) continue;
    journal.notice(fmt::format("reaching {} without the proxy, which would see its secret; add its host to no_proxy",
                               remote.shown()));
  }
}

// To verify is to compile.
bool Sharing::is_wanted() const { return !options_.verify; }

// A tree that is still where it was built has been copied, not moved, or is the one that the lookup has just found
// stale. A copy is built anew, so that even its messages have its own paths.
bool Sharing::is_foreign(const SharedBuild& shared) const {
  if (shared.imported || !has_compilers(request_)) return true;
  for (std::size_t index = 0; index < std::min(shared.roots.size(), portable_.roots.size()); ++index) {
    const std::string& old_place = shared.roots[index];
    if (old_place != portable_.roots[index].path && !old_place.empty() && !identify(old_place.c_str())) return true;
  }
  return false;
}

std::optional<ActionResult> Sharing::if_it_fits(const std::function<ActionResult()>& fit) {
  try {
    return fit();
  } catch (const Mismatch& mismatch) {
    if (mismatch_.empty()) mismatch_ = mismatch.what();
    journal_.log(std::string("A build from elsewhere will not do, as ") + mismatch.what());
    return std::nullopt;
  }
}

Relocation Sharing::relocation_of(const SharedBuild& shared, const Store& store) const {
  if (asks_for_side_outputs(request_) && !options_.no_compile && has_compilers(request_)) {
    throw Mismatch("the flags ask for files besides the product, and those are not shared");
  }
  return {request_, actions_, portable_, shared, store, here_};
}

// From now on the ordinary lookup finds it.
Sharing::Found Sharing::adopt(ActionResult result, const Store& store) const {
  if (store.is_writable())
    ActionCache({store, here_.environment, here_.working_directory}).keep(actions_.whole().digest(), result);
  const bool is_there = store.has_blob(result.outputs.at(0));
  return {std::move(result), is_there ? store : store_};
}

std::optional<Sharing::Found> Sharing::find_stored() {
  if (!is_wanted() || options_.rebuild) return std::nullopt;
  std::vector<Store> stores = {Store(options_.store)};
  if (store_.root() != stores[0].root()) stores.push_back(store_);
  for (const Store& store : stores) {
    for (const SharedBuild& shared : stored_shared_builds(store, portable_.key)) {
      if (!is_foreign(shared) || !store.has_blob(shared.product)) continue;
      const auto fit = [&] {
        Relocation relocation = relocation_of(shared, store);
        relocation.check_inputs();
        return relocation.finish(!options_.no_compile);
      };
      if (auto result = if_it_fits(fit)) {
        return adopt(std::move(*result), store);
      }
    }
  }
  return std::nullopt;
}

std::optional<ActionResult> Sharing::from_remotes(const Cancellation& cancellation) {
  std::optional<ActionResult> result;
  const auto fits = [&](const SharedBuild& shared, const auto& get_lists, const auto& get_product) {
    result = if_it_fits([&] {
      Relocation relocation = relocation_of(shared, store_);
      get_lists();
      relocation.check_inputs();
      get_product();
      store_shared_build(store_, shared);
      return relocation.finish(!options_.no_compile);
    });
    return result.has_value();
  };
  const auto take = [&](const Remotes::Offer& offer) {
    return fits(shared_build_in(offer.entry), offer.get_lists, offer.get_blobs);
  };
  const auto take_manifest = [&](BuildManifest& manifest, const GetPart& get) {
    return fits(
        manifest.shared(), [&] { manifest.unpack_inputs(store_, get); }, [&] { manifest.unpack_product(store_, get); });
  };
  constexpr double any_build = 1e6;
  const bool has_tools = has_compilers(request_);
  const double seconds = has_tools && !options_.no_compile ? any_build : Remotes::priceless;
  // What an earlier release has built is of use only without compilers.
  if (!remotes_->fetch({topic_of_product(portable_.key), seconds, true}, take, cancellation) && !has_tools) {
    remotes_->fetch_version1(portable_.key, take_manifest, cancellation);
  }
  return result;
}

std::optional<Sharing::Found> Sharing::fetch() {
  if (!is_wanted() || options_.rebuild || remotes_->empty() || !store_.prepare()) return std::nullopt;
  std::optional<Found> found;
  interruptibly([&](const Cancellation& cancellation) {
    const FileLock lock = store_.lock(portable_.key, cancellation);
    Query whole(actions_.whole());
    if (auto result = ActionCache(here_).find(whole)) {
      found = {std::move(*result), store_};
    } else if (auto fetched = from_remotes(cancellation)) {
      found = adopt(std::move(*fetched), store_);
    }
  });
  return found;
}

void Sharing::offer(const StoredBuild& built) {
  // A lazy library is complete only where it was built.
  const auto shared = is_wanted() && request_.lazy_compiler.empty()
                          ? shared_build_of(with_units(built), request_.name, actions_, portable_)
                          : std::nullopt;
  if (!shared) return;
  interruptibly([&](const Cancellation& cancellation) {
    // Of all who waited for one build, only the first sends it.
    const FileLock lock = store_.lock(portable_.key, cancellation);
    if (has_later_version(request_)) mark_later_version(store_, portable_.key);
    if (store_shared_build(store_, *shared)) remotes_->send_later(cargo_of(*shared));
  });
}

void Sharing::finish() {
  if (!remotes_->has_waiting()) return;
  if (options_.chores) {
    remotes_->detach();
    return options_.chores->add([remotes = std::shared_ptr(std::move(remotes_))](const Cancellation&) {
      Chores::Warnings warnings;
      remotes->set_warn([&](const RemoteAddress& remote, std::string_view trouble) {
        warnings.push_back(warning_of(remote, trouble));
      });
      remotes->flush(Cancellation());
      return warnings;
    });
  }
  interruptibly([&](const Cancellation& cancellation) { remotes_->flush(cancellation); });
  journal_.deliver();
}

void Sharing::interruptibly(const std::function<void(const Cancellation&)>& work) {
  const Task task{work};
  const auto tick = [&] {
    journal_.deliver();
    if (options_.interrupted && options_.interrupted())
      throw Error(ErrorKind::interrupted, "the build was interrupted");
  };
  TaskPool(1).run({&task, 1}, Cancellation(), {.tick = tick});
}

}  // namespace fatwood
