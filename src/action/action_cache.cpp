#include "action/action_cache.h"

#include <algorithm>

#include "base/codec.h"

namespace fatwood {
namespace {

// Keys cover the release, so no other release reads these records and their encoding needs no version.
constexpr std::string_view action_records = "action";
constexpr std::size_t most_results = 16;

// The newest first.
std::vector<ActionResult> read_results(const Store& store, const Digest& key) {
  const std::string record = store.read_record(action_records, key).value_or("");
  std::vector<ActionResult> results;
  for (BinaryReader reader(record); !reader.at_end();) {
    ActionResult& result = results.emplace_back();
    result.outputs.resize(reader.count());
    for (Digest& output : result.outputs) output = reader.digest();
    result.printed = reader.text();
    result.inputs = read_inputs(reader);
    result.exact = reader.digest();
    result.plain = reader.number() != 0;
    result.made_ns = static_cast<std::int64_t>(reader.number());
    result.side_outputs.resize(reader.count());
    for (SideOutput& output : result.side_outputs) output = {std::string(reader.text()), reader.digest()};
    decode(reader, result.seconds);
  }
  return results;
}

void write_result(BinaryWriter& writer, const ActionResult& result) {
  writer.number(result.outputs.size());
  for (const Digest& output : result.outputs) writer.digest(output);
  write_inputs(writer.text(result.printed), result.inputs);
  writer.digest(result.exact).number(std::uint64_t{result.plain});
  writer.number(static_cast<std::uint64_t>(result.made_ns)).number(result.side_outputs.size());
  for (const SideOutput& output : result.side_outputs) writer.text(output.path).digest(output.blob);
  encode(writer, result.seconds);
}

// Puts back those that are missing or different. Nothing if that is done; otherwise a phrase that says why not.
std::optional<std::string> restore(std::span<const SideOutput> outputs, const Store& store) {
  for (const auto& [path, blob] : outputs) {
    if (store.has_content(path, blob)) continue;
    if (!store.has_blob(blob)) return path + " is gone";
    try {
      make_folders(fs::path(path).parent_path());
      write_file_atomically(path, MappedFile(store.blob_path(blob)).text());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): no compiler could write there either
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<ActionResult> ActionCache::find(Query& query, const Accept& accept) const {
  Freshness freshness(here_);
  return find(query, accept, freshness);
}

std::optional<ActionResult> ActionCache::find(Query& query, const Accept& accept, Freshness& freshness) const {
  for (ActionResult& result : read_results(here_.store, query.key)) {
    if (query.stale.contains(result.made_ns) || (accept && !accept(result))) continue;
    auto change = freshness.first_change(result.inputs);
    if (!change && !accept && !is_intact(result)) change = "its result in the store is gone or damaged";
    if (!change) change = restore(result.side_outputs, here_.store);
    if (!change) return std::move(result);
    query.stale.insert(result.made_ns);
    if (query.cause.empty()) query.cause = *change;
  }
  return std::nullopt;
}

bool ActionCache::is_intact(const ActionResult& result) const {
  return std::ranges::all_of(result.outputs, [&](const Digest& output) { return here_.store.has_blob(output); });
}

void ActionCache::keep(const Digest& key, const ActionResult& result) const {
  if (!result.inputs.why_uncacheable.empty()) return;
  BinaryWriter writer;
  write_result(writer, result);
  std::size_t count = 1;
  for (const ActionResult& other : read_results(here_.store, key)) {
    const bool is_replaced = other.inputs == result.inputs && other.exact == result.exact;
    if (!is_replaced && ++count <= most_results) write_result(writer, other);
  }
  here_.store.put_record(action_records, key, writer.bytes());
}

ActionCache::Outcome ActionCache::find_or_run(Query& query, const std::function<ActionResult()>& run,
                                              const Cancellation& cancellation, const Accept& accept,
                                              const std::function<void(const std::string&)>& waiting) const {
  if (auto found = find(query, accept)) return {std::move(*found)};
  const FileLock lock = here_.store.lock(query.key, cancellation, waiting);
  if (auto found = find(query, accept)) return {std::move(*found)};
  ActionResult result = run();
  result.made_ns = now_ns();
  keep(query.key, result);
  return {std::move(result), true};
}

}  // namespace fatwood
