#include "cli/cache.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <memory>
#include <set>

#include "base/crypto.h"
#include "base/disk.h"
#include "base/text.h"
#include "engine/build.h"
#include "engine/exchange.h"
#include "engine/housekeeping.h"
#include "engine/share/bundle.h"
#include "engine/share/remotes.h"

namespace fatwood::cli {
namespace {

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe(const Amount& amount) {
  return fmt::format("{} in {}", format_size(amount.bytes), counted(amount.files, "file"));
}

std::string describe_builds(const std::vector<std::string>& names) {
  return fmt::format("{} of {}", counted(names.size(), "build"),
                     counted(std::set(names.begin(), names.end()).size(), "extension"));
}

// Under each key the oldest comes first, so that the newest ends up in front wherever they go.
std::vector<SharedBuild> all_builds(const Store& store) {
  std::vector<SharedBuild> builds;
  for (const Digest& key : store.record_keys(shared_build_records)) {
    const std::vector<SharedBuild> stored = stored_shared_builds(store, key);
    std::copy_if(stored.rbegin(), stored.rend(), std::back_inserter(builds),
                 [&](const SharedBuild& shared) { return identify(store.blob_path(shared.product)).has_value(); });
  }
  return builds;
}

std::vector<SharedBuild> chosen_builds(const BuildOptions& options, const std::vector<std::string>& names) {
  complete_builds(names, options);
  const Store store(options.store);
  std::vector<SharedBuild> builds = all_builds(store);
  std::erase_if(builds, [&](const SharedBuild& one) {
    return !names.empty() && (std::ranges::count(names, one.name) == 0 || is_later_version(store, one.key));
  });
  if (!builds.empty() || !names.empty()) return builds;
  throw Error(ErrorKind::bad_value, fmt::format("the store {} has no finished build", store.root().native()));
}

void require_all(const Store& store, const std::vector<std::string>& wanted, const std::vector<std::string>& done) {
  for (const std::string& name : wanted) {
    if (std::ranges::count(done, name) > 0) continue;
    throw Error(
        ErrorKind::bad_value,
        fmt::format("the store {} has no whole, current build of '{}'. `fatwood cache` lists those that it has; "
                    "a load with FATWOOD_REBUILD=1 makes a new one.",
                    store.root().native(), name));
  }
}

Store writable_store(const BuildOptions& options) {
  Store store(options.store);
  if (store.is_writable()) return store;
  throw Error(ErrorKind::system, fmt::format("the store {} cannot be written. Name another in FATWOOD_CACHE_DIR.",
                                             options.store.native()));
}

void show_usage(const Usages& usages) {
  if (usages.empty()) return;
  constexpr std::string_view row = "{:>8}  {:>8}  {:>10}  {:>10}  {:>13}  {}\n";
  fmt::print("\n");
  fmt::print(row, "hits", "misses", "served", "sent", "seconds saved", "tier");
  for (const bool of_store : {true, false}) {
    for (const auto& [tier, usage] : usages) {
      if ((tier == store_tier) != of_store) continue;
      fmt::print(row, usage.hits, usage.misses, format_size(usage.bytes_served),
                 of_store ? "" : format_size(usage.bytes_sent), fmt::format("{:.1f}", usage.seconds_saved), tier);
    }
  }
}

void show_cache(const BuildOptions& options) {
  const Store store(options.store);
  Amount total;
  for (const auto& [group, amount] : measure(store)) total = {total.files + amount.files, total.bytes + amount.bytes};
  fmt::print("store   {}{}\n", options.store.native(), store.is_writable() ? "" : " (read-only)");
  fmt::print("size    {}\nlimit   {}\n", describe(total), format_size(options.store_limit));
  for (const RemoteAddress& remote : options.remotes) {
    fmt::print("remote  {}{}\n", remote.shown(), remote.read_only ? " (read-only)" : "");
  }
  show_usage(read_usage(store));
  std::map<std::string, std::set<Digest>> products;
  for (const SharedBuild& shared : all_builds(store)) products[shared.name].insert(shared.product);
  if (!products.empty()) fmt::print("\n");
  for (const auto& [name, builds] : products) fmt::print("{}: {}\n", name, counted(builds.size(), "build"));
}

void verify_cache(const BuildOptions& options) {
  const Inspection inspection = inspect(Store(options.store));
  for (const fs::path& path : inspection.damaged) {
    fmt::print("damaged{}: {}\n", identify(path) ? "" : ", and removed", path.native());
  }
  if (!inspection.damaged.empty()) {
    throw Error(ErrorKind::damaged, fmt::format("{} of {} had damage. What they held is built again when it is needed.",
                                                inspection.damaged.size(), counted(inspection.files, "file")));
  }
  fmt::print("checked {}, and found no damage\n", counted(inspection.files, "file"));
}

void prune_cache(const BuildOptions& options, const std::string& size) {
  const std::uint64_t limit = size.empty() ? options.store_limit : parse_size(size, "the size");
  const Pruning pruning = trim_store(writable_store(options), limit, limit);
  fmt::print("removed {}, and left {}{}\n", describe(pruning.removed), describe(pruning.left),
             pruning.left.bytes > limit ? " that are in use" : "");
}

// An empty file, as mktemp leaves it, holds nothing to lose.
bool may_be_replaced(const fs::path& file) {
  std::string start(bundle_heading_start.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  return start == bundle_heading_start || fs::file_size(file) == 0;
}

void export_cache(const BuildOptions& options, const std::string& file, const std::vector<std::string>& names) {
  const Store store(options.store);
  const std::vector<SharedBuild> builds = chosen_builds(options, names);
  const fs::path destination = fs::absolute(file);
  const auto folder = identify(destination.parent_path());
  const auto present = identify(destination);
  if (!folder || (present && present->type != FileType::regular)) {
    throw Error(ErrorKind::bad_value, fmt::format("cannot write {}: name a file in a folder that exists", file));
  }
  if (present && !may_be_replaced(destination)) {
    throw Error(ErrorKind::bad_value,
                fmt::format("{} exists and is no bundle. Name another file, or remove it.", file));
  }
  const ScratchArea beside(destination.parent_path());
  const fs::path draft = beside.path() / "bundle";
  const auto done =
      write_bundle(store, builds, options.keys, [&](std::string_view bytes) { append_to_file(draft, bytes); });
  require_all(store, names, done);
  if (done.empty()) require_all(store, {builds.front().name}, done);
  fs::rename(draft, destination);
  fmt::print("exported {} to {} ({})\n", describe_builds(done), file, format_size(fs::file_size(destination)));
  if (done.size() < builds.size()) {
    fmt::print("left out {} whose tools have changed or whose files were pruned\n",
               counted(builds.size() - done.size(), "build"));
  }
}

void import_cache(const BuildOptions& options, const std::string& file) {
  const Store store = writable_store(options);
  if (const auto identity = identify(file.c_str()); identity && identity->type != FileType::regular) {
    throw Error(ErrorKind::bad_value, fmt::format("{} is not a file", file));
  }
  try {
    fmt::print("imported {}\n", describe_builds(read_bundle(store, MappedFile(file).text(), options.keys)));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) throw;
    throw Error(ErrorKind::damaged, fmt::format("cannot import {}: {}", file, error.what()));
  }
}

void push_cache(const BuildOptions& options, const std::vector<std::string>& names) {
  if (std::ranges::all_of(options.remotes, &RemoteAddress::read_only)) {
    throw Error(ErrorKind::bad_value, "FATWOOD_REMOTE names no remote that may be written");
  }
  const Store store(options.store);
  std::vector<std::string> troubles;
  Remotes remotes(options, store, [&](const RemoteAddress& remote, std::string_view trouble) {
    troubles.push_back(fmt::format("cannot push to {}: {}", remote.shown(), trouble));
  });
  std::vector<std::string> done;
  for (const SharedBuild& shared : chosen_builds(options, names)) {
    if (remotes.send(cargo_of(shared), Cancellation()) > 0) done.push_back(shared.name);
  }
  if (!troubles.empty()) throw Error(ErrorKind::system, fmt::to_string(fmt::join(troubles, "\n")));
  require_all(store, names, done);
  fmt::print("pushed {}\n", describe_builds(done));
}

void print_new_keys(const std::string& name) {
  if (name.empty() ||
      lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos) {
    throw Error(ErrorKind::bad_value, "a key's name can have only letters, digits, '-', '_' and '.'");
  }
  const std::string secret = make_secret_key();
  fmt::print("FATWOOD_SIGNING_KEY={0}:{1}\nFATWOOD_TRUSTED_KEYS={0}:{2}\n", name, to_base64(secret),
             to_base64(public_half(secret)));
}

struct CacheArguments {
  std::string key_name;
  std::string size;
  std::string file;
  std::vector<std::string> names;
};

}  // namespace

void add_cache_command(CLI::App& app) {
  const auto given = std::make_shared<CacheArguments>();
  const auto options = [] { return BuildOptions::from_environment(current_environment()); };
  CLI::App* cache = app.add_subcommand("cache", "Show, check, prune, export or import the store");
  cache->require_subcommand(0, 1)->callback([=] {
    if (cache->get_subcommands().empty()) show_cache(options());
  });
  const auto add = [&](const char* name, const char* purpose, const std::function<void()>& action) {
    return cache->add_subcommand(name, purpose)->callback(action);
  };
  const char* which = "The extensions; by default all";
  add("show", "Print the store's place, size, hits and extensions (the default)", [=] { show_cache(options()); });
  add("verify", "Read every file, and remove those that are damaged", [=] { verify_cache(options()); });
  add("prune", "Remove what was used longest ago", [=] {
    prune_cache(options(), given->size);
  })->add_option("SIZE", given->size, "What may be left, such as 500M or 0; by default FATWOOD_CACHE_SIZE");
  CLI::App* exporting =
      add("export", "Write finished builds to a bundle", [=] { export_cache(options(), given->file, given->names); });
  exporting->add_option("FILE", given->file, "The bundle")->required();
  exporting->add_option("NAME", given->names, which);
  add("import", "Add a bundle's builds to the store", [=] { import_cache(options(), given->file); })
      ->add_option("FILE", given->file, "The bundle")
      ->required();
  add("push", "Send finished builds to the remotes", [=] {
    push_cache(options(), given->names);
  })->add_option("NAME", given->names, which);
  add("keygen", "Print a new secret key for builders, and its public key for readers",
      [=] { print_new_keys(given->key_name); })
      ->add_option("NAME", given->key_name, "A name for people, such as ci-1")
      ->required();
}

}  // namespace fatwood::cli
