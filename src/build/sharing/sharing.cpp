#include "build/sharing/sharing.h"

#include <fmt/format.h>

#include <algorithm>

#include "flags/summary.h"
#include "schedule/tasks.h"

namespace fatwood {
namespace {

std::optional<Parcel> parcel_of(const Request& request, const RequestKeys& keys, const PortableRequest& portable,
                                const Lookup& built) {
  Parcel parcel{.name = request.name,
                .key = portable.key,
                .installation = installation_of(portable, keys),
                .compilers = keys.compilers(),
                .product = built.product->outputs.at(0)};
  for (const Root& root : portable.roots) parcel.roots.push_back(root.path);
  Inputs inputs = built.product->inputs;
  for (const auto& unit : built.units) {
    parcel.warnings += unit->warnings;
    inputs.add(unit->inputs);
  }
  if (!inputs.why_not_kept().empty()) return std::nullopt;
  parcel.warnings += built.product->warnings;
  std::erase_if(inputs.stamps, [&](const Stamp& stamp) { return std::ranges::count(parcel.compilers, stamp) > 0; });
  std::ranges::sort(inputs.lists);
  parcel.tools = std::move(inputs.stamps);
  parcel.inputs = std::move(inputs.lists);
  return parcel;
}

}  // namespace

Sharing::Sharing(const Request& request, const RequestKeys& keys, const BuildOptions& options, const Store& store,
                 Journal& journal)
    : request_(request),
      keys_(keys),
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

// To verify is to compile. An object's dependency file must list exactly what a compiler here would have read.
bool Sharing::is_wanted() const { return !options_.verify && request_.product != Product::object; }

// A tree that is still where it was built has been copied, not moved, or is the one that the lookup has just found
// stale. A copy is built anew, so that even its messages have its own paths.
bool Sharing::is_foreign(const Parcel& parcel) const {
  if (parcel.imported || !has_compilers(request_)) return true;
  for (std::size_t index = 0; index < std::min(parcel.roots.size(), portable_.roots.size()); ++index) {
    const std::string& old_place = parcel.roots[index];
    if (old_place != portable_.roots[index].path && !old_place.empty() && !identify(old_place.c_str())) return true;
  }
  return false;
}

std::optional<Entry> Sharing::if_it_fits(const std::function<Entry()>& fit) {
  try {
    return fit();
  } catch (const Misfit& misfit) {
    if (misfit_.empty()) misfit_ = misfit.what();
    journal_.log(std::string("A build from elsewhere will not do, as ") + misfit.what());
    return std::nullopt;
  }
}

Fitting Sharing::fitting_for(const Parcel& parcel, const Store& store) const {
  if (asks_for_side_outputs(request_) && !options_.no_compile && has_compilers(request_)) {
    throw Misfit("the flags ask for files besides the product, and those are not shared");
  }
  return {request_, keys_, portable_, parcel, store, here_};
}

// From now on the ordinary lookup finds it.
Sharing::Found Sharing::adopt(Entry entry, const Store& store) const {
  if (store.is_writable()) add_entry(store, adopted_entries, keys_.whole(), entry);
  const bool is_there = store.has_blob(entry.outputs.at(0));
  return {std::move(entry), is_there ? store : store_};
}

std::optional<Sharing::Found> Sharing::find_stored() {
  if (!is_wanted() || options_.rebuild) return std::nullopt;
  std::vector<Store> stores = {Store(options_.store)};
  if (store_.root() != stores[0].root()) stores.push_back(store_);
  for (const Store& store : stores) {
    for (const Parcel& parcel : stored_parcels(store, portable_.key)) {
      if (!is_foreign(parcel) || !store.has_blob(parcel.product)) continue;
      const auto fit = [&] {
        Fitting fitting = fitting_for(parcel, store);
        fitting.check_inputs();
        return fitting.finish(!options_.no_compile);
      };
      if (auto entry = if_it_fits(fit)) {
        return adopt(std::move(*entry), store);
      }
    }
  }
  return std::nullopt;
}

std::optional<Sharing::Found> Sharing::fetch() {
  if (!is_wanted() || options_.rebuild || options_.remotes.empty() || !store_.prepare()) return std::nullopt;
  std::optional<Found> found;
  const Remotes::Take take = [&](Label& label, const GetPart& get) {
    auto entry = if_it_fits([&] {
      Fitting fitting = fitting_for(label.parcel(), store_);
      label.unpack_inputs(store_, get);
      fitting.check_inputs();
      label.unpack_product(store_, get);
      return fitting.finish(!options_.no_compile);
    });
    if (!entry) return false;
    found = adopt(std::move(*entry), store_);
    return true;
  };
  interruptibly([&](const Cancellation& cancellation) {
    const FileLock lock = store_.lock(portable_.key, cancellation);
    if (auto entry = Search(adopted_entries, keys_.whole()).next_intact(here_)) {
      found = {std::move(*entry), store_};
    } else {
      remotes_.fetch(portable_.key, take, cancellation);
    }
  });
  return found;
}

void Sharing::offer(const Lookup& built) {
  const auto parcel = is_wanted() ? parcel_of(request_, keys_, portable_, built) : std::nullopt;
  if (!parcel) return;
  interruptibly([&](const Cancellation& cancellation) {
    // Of all who waited for one build, only the first sends it.
    std::optional<FileLock> lock = store_.lock(portable_.key, cancellation);
    const bool is_new = store_parcel(store_, *parcel);
    lock.reset();
    if (is_new) remotes_.publish(*parcel, cancellation);
  });
}

void Sharing::interruptibly(const std::function<void(const Cancellation&)>& work) {
  const Task task{work};
  const auto tick = [&] {
    journal_.deliver();
    if (options_.interrupted && options_.interrupted())
      throw Error(ErrorKind::interrupted, "the build was interrupted");
  };
  run_tasks({&task, 1}, Cancellation(), {.tick = tick});
}

}  // namespace fatwood
