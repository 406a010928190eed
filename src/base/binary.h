#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"

namespace fatwood {

// The encoding of stored records: a number is LEB128, a text its length and bytes, a digest two numbers, a list its
// length and items.
class BinaryWriter {
 public:
  BinaryWriter& number(std::uint64_t value);
  BinaryWriter& text(std::string_view value);
  BinaryWriter& texts(std::span<const std::string> values);
  BinaryWriter& digest(const Digest& value);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Every method throws Error(damaged) at the end of the bytes, which must outlive the reader and the views it returns.
class BinaryReader {
 public:
  explicit BinaryReader(std::string_view bytes) : rest_(bytes) {}

  std::uint64_t number();
  // The length of a list, checked against the bytes that are left, so that it is safe to reserve.
  std::size_t count();
  std::string_view text();
  std::vector<std::string> texts();
  Digest digest();

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace fatwood
