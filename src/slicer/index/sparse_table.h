#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>

#include "base/large_vector.h"

namespace fatwood::slicer {

// A value for each of many numbers, of which few are used. References hold until it is cleared.
template <class Value>
class SparseTable {
 public:
  explicit SparseTable(std::size_t size) : places_(size) {}

  [[nodiscard]] const Value* find(std::size_t key) const {
    return places_[key] == 0 ? nullptr : &entries_[places_[key] - 1].second;
  }
  [[nodiscard]] Value get(std::size_t key) const { return places_[key] == 0 ? Value{} : *find(key); }
  Value& operator[](std::size_t key) {
    if (places_[key] == 0) {
      entries_.emplace_back(key, Value{});
      places_[key] = static_cast<std::uint32_t>(entries_.size());
    }
    return entries_[places_[key] - 1].second;
  }

  void clear() {
    for (const auto& [key, value] : entries_) places_[key] = 0;
    entries_.clear();
  }

 private:
  LargeVector<std::uint32_t> places_;  // one more than the number of its entry
  std::deque<std::pair<std::uint32_t, Value>> entries_;
};

}  // namespace fatwood::slicer
