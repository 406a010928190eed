#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/system.h"

namespace fatwood {

// Gives a large block pages of its own, which go back to the system with it. malloc would keep them in a heap for each
// thread, and its settings are the caller's.
template <class Item>
struct PageAllocator {
  using value_type = Item;
  static constexpr std::size_t fewest_items = (std::size_t{256} << 10) / sizeof(Item);

  PageAllocator() = default;
  template <class Other>
  explicit PageAllocator(const PageAllocator<Other>& /*other*/) {}

  [[nodiscard]] Item* allocate(std::size_t count) {
    if (count < fewest_items) return std::allocator<Item>().allocate(count);
    return static_cast<Item*>(map_memory(count * sizeof(Item), Pages::at_once));
  }
  void deallocate(Item* items, std::size_t count) {
    count < fewest_items ? std::allocator<Item>().deallocate(items, count) : unmap(items, count * sizeof(Item));
  }

  bool operator==(const PageAllocator&) const = default;
};

template <class Item>
using LargeVector = std::vector<Item, PageAllocator<Item>>;

}  // namespace fatwood
