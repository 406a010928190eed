#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

namespace fatwood::slicer {

// Numbers of declarations, scopes or symbols. An index has some 100,000 such lists, and leaves those of a saved one
// where they are until they grow.
class IdList {
 public:
  using value_type = std::uint32_t;

  IdList() = default;
  // They must outlive it.
  explicit IdList(std::span<const value_type> saved)
      : items_(saved.data()), size_(static_cast<std::uint32_t>(saved.size())) {}
  IdList(IdList&& other) noexcept { swap(other); }
  IdList& operator=(IdList&& other) noexcept {
    swap(other);
    return *this;
  }
  ~IdList() {
    if (capacity_ > 0) delete[] items_;
  }

  [[nodiscard]] const value_type* begin() const { return items_; }
  [[nodiscard]] const value_type* end() const { return items_ + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] value_type operator[](std::size_t at) const { return items_[at]; }
  [[nodiscard]] value_type front() const { return items_[0]; }
  [[nodiscard]] value_type back() const { return items_[size_ - 1]; }

  void push_back(value_type id) {
    if (size_ >= capacity_) grow();
    const_cast<value_type*>(items_)[size_++] = id;
  }

 private:
  void swap(IdList& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  void grow() {
    const std::uint32_t capacity = std::max(std::bit_ceil(size_ + 1), 4U);
    auto* items = new value_type[capacity];
    std::copy(begin(), end(), items);
    if (capacity_ > 0) delete[] items_;
    items_ = items;
    capacity_ = capacity;
  }

  const value_type* items_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;  // 0 unless the items are its own
};

}  // namespace fatwood::slicer
