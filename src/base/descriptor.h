#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "base/path.h"

namespace fatwood {

// Owns a file descriptor. Only src/base uses it. Whatever fails leaves its cause in errno.
class Descriptor {
 public:
  enum class Purpose : std::uint8_t { read, overwrite, append, create, create_program };

  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  // Others may rename or remove the file meanwhile. To create is to fail if it exists.
  Descriptor(const fs::path& path, Purpose purpose);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  [[nodiscard]] std::optional<std::uint64_t> size() const;
  // How many bytes were moved, which for a read is 0 at the end.
  [[nodiscard]] std::optional<std::size_t> read_some(std::span<char> buffer) const;
  [[nodiscard]] std::optional<std::size_t> write_some(std::string_view bytes) const;

  // False if the system reports a late write error, as network file systems do.
  bool close() noexcept;

 private:
  int number_ = -1;
};

}  // namespace fatwood
