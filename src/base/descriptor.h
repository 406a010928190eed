#pragma once

#include <utility>

namespace fatwood {

// Owns a file descriptor. Only src/base uses the number.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  // False if the system reports a late write error, as network file systems do.
  bool close() noexcept;

 private:
  int number_ = -1;
};

}  // namespace fatwood
