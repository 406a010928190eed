#include "store/upkeep.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cmath>
#include <limits>

#include "base/disk.h"
#include "base/text.h"
#include "store/lease.h"

namespace fatwood {
namespace {

constexpr std::string_view blobs = "blobs";
constexpr std::string_view unit_letters = "BKMGT";

std::vector<fs::path> paths_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
    paths.push_back(entry->path());
  }
  return paths;
}

struct StoredFile {
  std::string group;
  Digest name;
  std::uint64_t bytes = 0;
  std::int64_t used_ns = 0;

  [[nodiscard]] fs::path path(const Store& store) const {
    return group == blobs ? store.blob_path(name) : store.record_path(group, name);
  }

  // False if the file is gone.
  bool look(const Store& store) {
    const auto identity = identify(path(store));
    if (!identity) return false;
    bytes = Store::blocks_for(identity->size) * Store::block_size;
    used_ns = group == blobs ? store.last_use_of_blob(name, *identity) : identity->modified_ns;
    return true;
  }
};

struct Contents {
  std::vector<StoredFile> files;
  std::vector<fs::path> drafts;  // files on their way in
};

Contents list_contents(const Store& store) {
  Contents contents;
  std::vector<fs::path> folders = paths_in(store.folder() / "records");
  folders.push_back(store.folder() / blobs);
  for (const fs::path& folder : folders) {
    for (const fs::path& path : paths_in(folder)) {
      if (const auto name = Digest::from_hex(path.filename().native())) {
        if (StoredFile file{folder.filename(), *name}; file.look(store)) contents.files.push_back(std::move(file));
      } else if (path.filename().native().starts_with(".fatwood-")) {
        contents.drafts.push_back(path);
      }
    }
  }
  return contents;
}

void remove_litter(const Store& store, std::vector<fs::path> litter, std::int64_t in_use_from_ns) {
  // Not everything that writes to the store takes a lease.
  constexpr std::chrono::nanoseconds least_age = std::chrono::minutes(10);
  const std::int64_t cutoff = std::min(in_use_from_ns, now_ns() - least_age.count());
  std::ranges::copy(paths_in(store.folder() / "scratch"), std::back_inserter(litter));
  std::error_code ignored;
  for (const fs::path& path : litter) {
    if (const auto identity = identify(path); identity && identity->modified_ns < cutoff) fs::remove_all(path, ignored);
  }
  constexpr std::chrono::nanoseconds mirror_life = std::chrono::hours(24);
  for (const fs::path& path : paths_in(store.mirrors_folder())) {
    const auto identity = identify(path);
    if (identity && identity->modified_ns < cutoff - mirror_life.count()) fs::remove_all(path, ignored);
  }
  // Whoever releases a lock removes its file, unless locks do not work here.
  for (const fs::path& path : paths_in(store.folder() / "locks")) {
    if (const auto lock = FileLock::try_acquire(path); lock && !lock->excludes_others()) fs::remove(path, ignored);
  }
}

void add(Amount& amount, const StoredFile& file) {
  ++amount.files;
  amount.bytes += file.bytes;
}

fs::path last_pruning_mark(const Store& store) { return store.folder() / "pruned"; }

}  // namespace

std::map<std::string, Amount> measure(const Store& store) {
  std::map<std::string, Amount> groups;
  for (const StoredFile& file : list_contents(store).files) add(groups[file.group], file);
  return groups;
}

bool needs_pruning(const Store& store, std::uint64_t limit) {
  constexpr std::chrono::nanoseconds longest_interval = std::chrono::hours(24);
  const auto mark = identify(last_pruning_mark(store));
  const auto tally = identify(store.tally_path());
  return !mark || now_ns() - mark->modified_ns > longest_interval.count() ||
         (tally && tally->size > limit / Store::block_size);
}

Pruning prune(const Store& store, std::uint64_t limit, std::uint64_t target, std::string_view spared_kind) {
  const auto tally_size = [&] { return identify(store.tally_path()).value_or(FileIdentity()).size; };
  const std::uint64_t tally_before = tally_size();
  auto [files, drafts] = list_contents(store);
  // After the listing, so that a lease which began meanwhile counts.
  const std::int64_t in_use_from = Lease::oldest_start(store).value_or(std::numeric_limits<std::int64_t>::max());
  remove_litter(store, std::move(drafts), in_use_from);

  Pruning result;
  for (const StoredFile& file : files) add(result.left, file);
  if (result.left.bytes <= limit) files.clear();
  std::ranges::sort(files, {}, &StoredFile::used_ns);
  std::error_code ignored;
  for (const StoredFile& file : files) {
    if (result.left.bytes <= target || file.used_ns >= in_use_from) break;
    StoredFile now = file;
    const bool used_meanwhile = now.look(store) && now.used_ns > file.used_ns;
    if (file.group == spared_kind || used_meanwhile || !fs::remove(file.path(store), ignored)) continue;
    add(result.removed, file);
    result.left = {result.left.files - 1, result.left.bytes - file.bytes};
  }

  const std::uint64_t written_meanwhile = std::max(tally_size(), tally_before) - tally_before;
  try {
    append_to_file(store.tally_path(), "");
    fs::resize_file(store.tally_path(), result.left.bytes / Store::block_size + written_meanwhile, ignored);
    append_to_file(last_pruning_mark(store), "");
    touch(last_pruning_mark(store));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next pruning merely comes sooner
  }
  return result;
}

Inspection inspect(const Store& store) {
  Inspection result;
  std::error_code ignored;
  for (const StoredFile& file : list_contents(store).files) {
    const fs::path path = file.path(store);
    const bool intact =
        file.group == blobs ? try_digest_file(path) == file.name : store.peek_record(file.group, file.name).has_value();
    if (!intact && !identify(path)) continue;  // pruned meanwhile
    ++result.files;
    if (intact) continue;
    result.damaged.push_back(path);
    fs::remove_all(path, ignored);
  }
  return result;
}

std::uint64_t parse_size(std::string_view text, std::string_view origin) {
  std::string size(trim(text));
  for (char& letter : size) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  double number = -1;
  const char* end = std::from_chars(size.data(), size.data() + size.size(), number, std::chars_format::fixed).ptr;
  const std::string_view unit = trim(end);
  const std::size_t power = unit.empty() ? 0 : unit_letters.find(unit.front());
  // A bare "5" is more likely to mean gigabytes than bytes, so only 0 may go without a unit.
  const bool known_unit = unit.empty() ? number == 0
                                       : power != std::string_view::npos &&
                                             (unit.size() == 1 || unit.substr(1) == "B" || unit.substr(1) == "IB");
  const double bytes = known_unit ? std::ldexp(number, static_cast<int>(10 * power)) : -1;
  if (bytes >= 0 && bytes < 0x1p63) return static_cast<std::uint64_t>(bytes);
  throw Error(ErrorKind::bad_value, fmt::format("{} is '{}'; write a size such as 500M or 1.5G", origin, text));
}

std::string format_size(std::uint64_t bytes) {
  auto number = static_cast<double>(bytes);
  std::size_t power = 0;
  for (; number >= 1024 && power + 1 < unit_letters.size(); ++power) number /= 1024;
  return power == 0 ? fmt::format("{} B", bytes) : fmt::format("{:.1f} {}iB", number, unit_letters[power]);
}

}  // namespace fatwood
