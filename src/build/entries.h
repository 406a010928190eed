#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "build/build.h"
#include "preprocess/file_cache.h"
#include "store/store.h"
#include "toolchain/fingerprint.h"

namespace fatwood {

// A result, with what it depends on besides its key. A key has several, so that undoing an edit finds the old result.
struct Entry {
  std::vector<Digest> outputs;  // blobs
  std::string warnings;
  std::vector<Digest> inputs;  // saved input lists
  Stamps tools;
  Digest exact;  // for a step, all that its key leaves out
  Mode mode = Mode::plain;
  std::int64_t made_ns = now_ns();
};

// The kinds of record that hold entries.
inline constexpr std::string_view unit_entries = "unit";
inline constexpr std::string_view step_entries = "step";
inline constexpr std::string_view link_entries = "link";
inline constexpr std::string_view adopted_entries = "adopted";  // products that were built elsewhere
inline constexpr std::string_view failure_entries = "failure";

// The newest first.
[[nodiscard]] std::vector<Entry> read_entries(const Store& store, std::string_view kind, const Digest& key);
// Takes the place of an entry with the same inputs, and otherwise of the oldest of too many.
void add_entry(const Store& store, std::string_view kind, const Digest& key, const Entry& entry);

// Compares entries with the disk, and looks at each file once. For one thread and one moment.
class Freshness {
 public:
  explicit Freshness(const Store& store) : store_(store) {}

  // Nothing if the entry's inputs and tools are as they were. Otherwise a phrase that names the first that is not.
  [[nodiscard]] std::optional<std::string> first_change(const Entry& entry);

 private:
  const Store& store_;
  FileCache files_;
  std::set<Digest> fresh_lists_;
  std::set<std::pair<std::string, Digest>> fresh_stamps_;
};

// Records in the entry files that a tool began to read at a moment: large shared libraries by stamp, others by content,
// and those that are absent as such. False if one may have changed since, so that the entry must not be kept.
[[nodiscard]] bool record_inputs(Entry& entry, const Store& store, const std::vector<fs::path>& files,
                                 std::int64_t since_ns);

}  // namespace fatwood
