#include "engine/share/sharing.h"

#include <fmt/format.h>

#include <algorithm>

#include "flags/summary.h"
#include "schedule/task_pool.h"

namespace fatwood {
namespace {

std::optional<SharedBuild> shared_build_of(const Request& request, const RequestActions& actions,
                                           const PortableRequest& portable, const StoredBuild& built) {
  SharedBuild shared{.name = request.name,
                     .key = portable.key,
                     .installation = installation_of(portable, actions),
                     .compilers = actions.compilers(),
                     .product = built.product->outputs.at(0)};
  for (const Root& root : portable.roots) shared.roots.push_back(root.path);
  Inputs inputs = built.product->inputs;
  for (const auto& unit : built.units) {
    shared.warnings += unit->printed;
    inputs.add(unit->inputs);
  }
  if (!inputs.why_not_kept().empty()) return std::nullopt;
  shared.warnings += built.product->printed;
  std::erase_if(inputs.fingerprints,
                [&](const Fingerprint& fingerprint) { return std::ranges::count(shared.compilers, fingerprint) > 0; });
  std::ranges::sort(inputs.lists);
  shared.tools = std::move(inputs.fingerprints);
  shared.inputs = std::move(inputs.lists);
  return shared;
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
      remotes_(options.remotes, store, [&journal](const RemoteAddress& remote, std::string_view trouble) {
        journal.notice(fmt::format("warning: going on without the remote {}: {}", remote.shown(), trouble));
      }) {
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

std::optional<Sharing::Found> Sharing::fetch() {
  if (!is_wanted() || options_.rebuild || options_.remotes.empty() || !store_.prepare()) return std::nullopt;
  std::optional<Found> found;
  const Remotes::Take take = [&](BuildManifest& manifest, const GetPart& get) {
    auto result = if_it_fits([&] {
      Relocation relocation = relocation_of(manifest.shared(), store_);
      manifest.unpack_inputs(store_, get);
      relocation.check_inputs();
      manifest.unpack_product(store_, get);
      return relocation.finish(!options_.no_compile);
    });
    if (!result) return false;
    found = adopt(std::move(*result), store_);
    return true;
  };
  interruptibly([&](const Cancellation& cancellation) {
    const FileLock lock = store_.lock(portable_.key, cancellation);
    Query whole(actions_.whole());
    if (auto result = ActionCache(here_).find(whole)) {
      found = {std::move(*result), store_};
    } else {
      remotes_.fetch(portable_.key, take, cancellation);
    }
  });
  return found;
}

void Sharing::offer(const StoredBuild& built) {
  // A lazy library is complete only where it was built.
  const auto shared = is_wanted() && request_.lazy_compiler.empty()
                          ? shared_build_of(request_, actions_, portable_, built)
                          : std::nullopt;
  if (!shared) return;
  interruptibly([&](const Cancellation& cancellation) {
    // Of all who waited for one build, only the first sends it.
    std::optional<FileLock> lock = store_.lock(portable_.key, cancellation);
    const bool is_new = store_shared_build(store_, *shared);
    lock.reset();
    if (is_new) remotes_.publish(*shared, cancellation);
  });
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
