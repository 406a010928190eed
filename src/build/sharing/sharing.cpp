#include "build/sharing/sharing.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "build/sharing/fitting.h"
#include "schedule/tasks.h"

namespace fatwood {
namespace {

// A tree may hold an environment, and torch's libraries take too long.
constexpr std::uint64_t largest_hashed_library = std::uint64_t{64} << 20;

// The stages do not keep a result whose inputs may have changed while it was made.
bool is_kept(const Store& store, std::string_view kind, const Digest& key, const Entry& entry) {
  return std::ranges::any_of(read_entries(store, kind, key), [&](const Entry& kept) {
    return kept.outputs == entry.outputs && kept.inputs == entry.inputs && kept.tools == entry.tools;
  });
}

std::optional<Parcel> parcel_of(const Request& request, const RequestKeys& keys, const PortableRequest& portable,
                                const Lookup& built) {
  std::vector<const Entry*> entries;
  for (std::size_t position = 0; position < built.units.size(); ++position) {
    entries.push_back(&*built.units[position]);
    if (!is_kept(built.store, unit_entries, keys.unit(position), *entries.back())) return std::nullopt;
  }
  entries.push_back(&*built.product);
  if (!is_kept(built.store, link_entries, keys.link(built.objects()), *entries.back())) return std::nullopt;

  Parcel parcel{.name = request.name,
                .key = portable.key,
                .installation = portable.installation,
                .product = built.product->outputs.at(0)};
  for (const Root& root : portable.roots) parcel.roots.push_back(root.path);
  std::set<std::pair<std::string, Digest>> stamps;
  for (const Stamp& stamp : keys.compilers()) {
    parcel.compilers.push_back({stamp});
    stamps.emplace(stamp.path, stamp.state);
  }
  std::set<Digest> lists;
  for (const Entry* entry : entries) {
    parcel.warnings += entry->warnings;
    lists.insert(entry->inputs.begin(), entry->inputs.end());
    for (const Stamp& stamp : entry->tools) {
      if (stamps.emplace(stamp.path, stamp.state).second) parcel.tools.push_back({stamp});
    }
  }
  // The tree's own libraries may move with it, and lose their times on the way.
  for (Parcel::Tool& tool : parcel.tools) {
    const auto is_beside = [&](const Source& source) {
      return tool.stamp.path.starts_with((source.path.parent_path() / "").native());
    };
    const auto identity =
        std::ranges::any_of(request.sources, is_beside) ? identify(tool.stamp.path.c_str()) : std::nullopt;
    if (identity && identity->size <= largest_hashed_library && !learn_content(tool, built.store)) return std::nullopt;
  }
  parcel.inputs.assign(lists.begin(), lists.end());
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
      }) {}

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

// From now on the ordinary lookup finds it.
Sharing::Found Sharing::adopt(Entry entry, const Store& store) const {
  if (store.is_writable()) add_entry(store, adopted_entries, keys_.whole(), entry);
  return {std::move(entry), store};
}

std::optional<Sharing::Found> Sharing::find_stored() {
  if (!is_wanted() || options_.rebuild) return std::nullopt;
  std::vector<Store> stores = {Store(options_.store)};
  if (store_.root() != stores[0].root()) stores.push_back(store_);
  for (const Store& store : stores) {
    for (const Parcel& parcel : stored_parcels(store, portable_.key)) {
      if (!is_foreign(parcel) || !store.has_blob(parcel.product)) continue;
      if (auto entry = if_it_fits([&] { return Fitting(request_, portable_, parcel, store).finish(); })) {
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
      Fitting fitting(request_, portable_, label.parcel(), store_);
      label.unpack_inputs(store_, get);
      return fitting.finish();
    });
    if (!entry) return false;
    label.unpack_product(store_, get);
    found = adopt(std::move(*entry), store_);
    return true;
  };
  interruptibly([&](const Cancellation& cancellation) {
    const FileLock lock = store_.lock(portable_.key, cancellation);
    if (auto entry = Search(adopted_entries, keys_.whole()).next_intact(store_)) {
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
