#include "base/binary.h"

#include "base/error.h"

namespace fatwood {
namespace {

constexpr unsigned more_follows = 0x80;

[[noreturn]] void cut_short() { throw Error(ErrorKind::damaged, "a stored record is cut short"); }

}  // namespace

BinaryWriter& BinaryWriter::number(std::uint64_t value) {
  for (; value >= more_follows; value >>= 7) bytes_ += static_cast<char>(value | more_follows);
  bytes_ += static_cast<char>(value);
  return *this;
}

BinaryWriter& BinaryWriter::text(std::string_view value) {
  number(value.size());
  bytes_ += value;
  return *this;
}

BinaryWriter& BinaryWriter::texts(std::span<const std::string> values) {
  number(values.size());
  for (const std::string& value : values) text(value);
  return *this;
}

BinaryWriter& BinaryWriter::digest(const Digest& value) { return number(value.high).number(value.low); }

std::uint64_t BinaryReader::number() {
  constexpr std::size_t longest = 10;
  const char* bytes = rest_.data();
  const std::size_t limit = rest_.size() < longest ? rest_.size() : longest;
  std::uint64_t value = 0;
  for (std::size_t index = 0; index < limit; ++index) {
    const auto byte = static_cast<unsigned char>(bytes[index]);
    value |= std::uint64_t{byte & ~more_follows} << (7 * index);
    if (byte < more_follows) {
      rest_.remove_prefix(index + 1);
      return value;
    }
  }
  cut_short();
}

std::size_t BinaryReader::count() {
  const std::uint64_t value = number();
  if (value > rest_.size()) cut_short();
  return value;
}

std::string_view BinaryReader::text() {
  const std::size_t size = count();
  const std::string_view value = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return value;
}

std::vector<std::string> BinaryReader::texts() {
  std::vector<std::string> values(count());
  for (std::string& value : values) value = text();
  return values;
}

Digest BinaryReader::digest() {
  const std::uint64_t high = number();
  return {high, number()};
}

}  // namespace fatwood
