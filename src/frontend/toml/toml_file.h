#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"

namespace fatwood {

// A value of a TOML file that knows where it stands. Every getter throws Error(bad_value) with the file, the line and
// the key if the value is of another type.
class TomlValue {
 public:
  enum class Type : std::uint8_t { table, list, text, integer, boolean, other };

  // The file's top table. A byte-order mark, CRLF and comments that are not UTF-8 make no difference.
  // Throws Error(missing_file) or Error(bad_value).
  [[nodiscard]] static TomlValue read(const fs::path& file);
  [[nodiscard]] static TomlValue parse(std::string_view bytes, const fs::path& file);

  [[nodiscard]] Type type() const { return type_; }
  // The last part of the key.
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] const std::vector<TomlValue>& items() const;
  [[nodiscard]] std::vector<std::string> texts() const;

  // For tables. Members are sorted by name, and those that were asked for count as known.
  [[nodiscard]] const std::vector<TomlValue>& members() const;
  [[nodiscard]] const TomlValue* find(std::string_view name) const;
  [[nodiscard]] const TomlValue& at(std::string_view name) const;
  // Empty if the key is absent.
  [[nodiscard]] std::string text_at(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> texts_at(std::string_view name) const;
  // The members that nobody has asked for, of this table and of the known ones within it.
  [[nodiscard]] std::vector<const TomlValue*> unknown_members() const;

  // Such as "build.toml, line 3: general.name".
  [[nodiscard]] std::string place() const;
  // Throws "<place> <problem>".
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  friend struct TomlConverter;

  void require(Type type) const;

  std::shared_ptr<const std::string> file_;
  std::size_t line_ = 1;
  std::string key_;
  std::string name_;
  Type type_ = Type::other;
  std::string text_;
  std::int64_t number_ = 0;
  std::vector<TomlValue> children_;
  mutable bool known_ = false;
};

}  // namespace fatwood
