#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "build/build.h"
#include "build/side_outputs.h"
#include "deps/inputs.h"

namespace fatwood {

// A result, with what it depends on besides its key. A key has several, so that undoing an edit finds the old result.
struct Entry {
  std::vector<Digest> outputs;  // blobs
  std::string warnings;
  Inputs inputs;
  Digest exact;  // for a step, all that its key leaves out
  Mode mode = Mode::plain;
  std::int64_t made_ns = now_ns();
  std::vector<SideOutput> side_outputs;
};

// The kinds of record that hold entries.
inline constexpr std::string_view unit_entries = "unit";
inline constexpr std::string_view step_entries = "step";
inline constexpr std::string_view link_entries = "link";
inline constexpr std::string_view adopted_entries = "adopted";  // products that were built elsewhere
inline constexpr std::string_view failure_entries = "failure";

// The newest first.
[[nodiscard]] std::vector<Entry> read_entries(const Store& store, std::string_view kind, const Digest& key);
// Takes the place of an entry with the same inputs, and otherwise of the oldest of too many. Does nothing if its
// inputs are in doubt.
void add_entry(const Store& store, std::string_view kind, const Digest& key, const Entry& entry);

}  // namespace fatwood
