#pragma once

#include <bit>
#include <map>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/binary.h"
#include "base/path.h"

namespace fatwood {

// Specialised for each struct that is stored, with a tuple `members` of pointers to them. Both directions go through
// that one list, so they cannot drift apart.
template <class Struct>
struct Stored;

template <>
struct Stored<Digest> {
  static constexpr std::tuple members{&Digest::high, &Digest::low};
};

template <class Value>
void encode(BinaryWriter& writer, const Value& value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    writer.text(value);
  } else if constexpr (std::is_same_v<Value, fs::path>) {
    writer.text(value.native());
  } else if constexpr (std::is_same_v<Value, double>) {
    writer.number(std::bit_cast<std::uint64_t>(value));
  } else if constexpr (std::is_scalar_v<Value>) {
    writer.number(static_cast<std::uint64_t>(value));
  } else if constexpr (requires { value.second; }) {
    encode(writer, value.first);
    encode(writer, value.second);
  } else if constexpr (requires { value.size(); }) {
    writer.number(value.size());
    for (const auto& item : value) encode(writer, item);
  } else {
    std::apply([&](auto... member) { (encode(writer, value.*member), ...); }, Stored<Value>::members);
  }
}

// Throws Error(damaged).
template <class Value>
void decode(BinaryReader& reader, Value& value) {
  if constexpr (std::is_same_v<Value, std::string> || std::is_same_v<Value, fs::path>) {
    value = reader.text();
  } else if constexpr (std::is_same_v<Value, double>) {
    value = std::bit_cast<double>(reader.number());
  } else if constexpr (std::is_scalar_v<Value>) {
    value = static_cast<Value>(reader.number());
  } else if constexpr (requires { value.second; }) {
    decode(reader, value.first);
    decode(reader, value.second);
  } else if constexpr (requires { typename Value::mapped_type; }) {
    for (std::size_t left = reader.count(); left > 0; --left) decode(reader, value[std::string(reader.text())]);
  } else if constexpr (requires { value.size(); }) {
    value.resize(reader.count());
    for (auto& item : value) decode(reader, item);
  } else {
    std::apply([&](auto... member) { (decode(reader, value.*member), ...); }, Stored<Value>::members);
  }
}

template <class Value>
[[nodiscard]] std::string encoded(const Value& value) {
  BinaryWriter writer;
  encode(writer, value);
  return writer.bytes();
}

template <class Value>
[[nodiscard]] Value decoded(std::string_view bytes) {
  BinaryReader reader(bytes);
  Value value;
  decode(reader, value);
  return value;
}

}  // namespace fatwood
