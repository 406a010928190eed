#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Arrays as they lie in memory, so that a mapped file is used in place. Only the same build of fatwood can read them.
namespace fatwood::slicer {

inline constexpr std::size_t array_alignment = 8;

class ArrayWriter {
 public:
  template <class Item>
  void put(std::span<const Item> items) {
    static_assert(std::is_trivially_copyable_v<Item> && alignof(Item) <= array_alignment);
    const std::uint64_t count = items.size();
    bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
    if (count > 0) bytes.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
    bytes.append(-bytes.size() % array_alignment, '\0');
  }
  template <class Item, class Allocator>
  void put(const std::vector<Item, Allocator>& items) {
    put(std::span<const Item>(items));
  }

  std::string bytes;
};

class ArrayReader {
 public:
  explicit ArrayReader(std::string_view bytes) : rest_(bytes) {}

  template <class Item>
  std::span<const Item> take() {
    std::uint64_t count = 0;
    std::memcpy(&count, rest_.data(), sizeof count);
    const std::span items(reinterpret_cast<const Item*>(rest_.data() + sizeof count), count);
    rest_.remove_prefix(sizeof count + items.size_bytes() + (-items.size_bytes() % array_alignment));
    return items;
  }
  template <class Item>
  std::vector<Item> copy() {
    const std::span<const Item> items = take<Item>();
    return {items.begin(), items.end()};
  }

 private:
  std::string_view rest_;
};

// A saved array, which many texts share, and the items that one of them adds.
template <class Item>
struct Extended {
  class Iterator {
   public:
    using value_type = Item;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const Extended* array, std::size_t at) : array_(array), at_(at) {}

    const Item& operator*() const { return (*array_)[at_]; }
    Iterator& operator++() { return *this = {array_, at_ + 1}; }
    Iterator operator++(int) { return {array_, at_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    const Extended* array_ = nullptr;
    std::size_t at_ = 0;
  };

  [[nodiscard]] const Item& operator[](std::size_t at) const {
    return at < saved.size() ? saved[at] : added[at - saved.size()];
  }
  // Only for one that was added.
  [[nodiscard]] Item& change(std::size_t at) { return added.at(at - saved.size()); }
  [[nodiscard]] std::size_t size() const { return saved.size() + added.size(); }
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size()}; }

  std::span<const Item> saved;
  std::vector<Item> added;
};

}  // namespace fatwood::slicer
