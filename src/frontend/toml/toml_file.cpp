#include "frontend/toml/toml_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#define TOML_ENABLE_FORMATTERS 0
// toml++ asserts, or assumes, things of its input that a malformed file need not fulfil.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace fatwood {
namespace {

constexpr std::size_t largest_toml_file = std::size_t{1} << 20;
constexpr int deepest_toml_value = 32;
constexpr std::size_t longest_toml_key = 256;
// toml++ recurses once for each part of a dotted key, before anyone can look at the depth.
constexpr std::ptrdiff_t most_toml_dots = 1'000;

struct Scanned {
  std::string text;         // without the comments, which may be in any encoding
  std::ptrdiff_t dots = 0;  // outside strings
};

Scanned scan(std::string_view text) {
  Scanned scanned;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at++;
    const char first = text[start];
    if (first == '#') {
      at = text.find('\n', at);
      continue;
    }
    if (first == '"' || first == '\'') {
      const std::string closer(text.substr(start, 3) == std::string(3, first) ? 3 : 1, first);
      at = start + closer.size();
      while (at < text.size() && !text.substr(at).starts_with(closer)) at += first == '"' && text[at] == '\\' ? 2 : 1;
      // A long string may end in quotes of its own.
      at = closer.size() > 1 ? text.find_first_not_of(first, at) : at + 1;
    }
    scanned.dots += first == '.' ? 1 : 0;
    scanned.text += text.substr(start, at - start);
  }
  return scanned;
}

std::string_view line_at(std::string_view text, std::size_t number) {
  constexpr std::size_t longest_shown = 200;
  std::string_view line;
  while (number-- > 0) line = take_line(text);
  return trim(line).substr(0, longest_shown);
}

[[noreturn]] void refuse_large_toml(const fs::path& file) {
  throw Error(ErrorKind::bad_value,
              fmt::format("{} is too large: the limits are {} bytes and {} dots in keys and numbers.", file.native(),
                          largest_toml_file, most_toml_dots));
}

}  // namespace

struct TomlConverter {
  static void fill(TomlValue& value, const toml::node& node, int depth) {
    using Type = TomlValue::Type;
    value.line_ = std::max<std::size_t>(node.source().begin.line, 1);
    if (depth > deepest_toml_value) value.fail(fmt::format("is nested more than {} deep.", deepest_toml_value));
    if (value.key_.size() > longest_toml_key) {
      value.key_.resize(longest_toml_key);
      value.fail(fmt::format("is longer than {} bytes.", longest_toml_key));
    }
    if (const auto* table = node.as_table()) {
      value.type_ = Type::table;
      for (const auto& [name, member] : *table) {
        const std::string key = fmt::format("{}{}{}", value.key_, depth > 0 ? "." : "", name.str());
        add(value, key, member, depth).name_ = name.str();
      }
    } else if (const auto* array = node.as_array()) {
      value.type_ = Type::list;
      for (const toml::node& item : *array) add(value, value.key_, item, depth).known_ = true;
    } else if (const auto* text = node.as_string()) {
      value.type_ = Type::text;
      value.text_ = text->get();
    } else if (node.is_integer() || node.is_boolean()) {
      value.type_ = node.is_integer() ? Type::integer : Type::boolean;
      value.number_ = node.is_integer() ? node.as_integer()->get() : std::int64_t{node.as_boolean()->get()};
    }
  }

  static TomlValue& add(TomlValue& parent, const std::string& key, const toml::node& node, int depth) {
    TomlValue& child = parent.children_.emplace_back();
    child.file_ = parent.file_;
    child.key_ = key;
    fill(child, node, depth + 1);
    return child;
  }
};

TomlValue TomlValue::read(const fs::path& file) {
  const auto identity = identify(file);
  if (identity && identity->type != FileType::regular) {
    throw Error(ErrorKind::bad_value, fmt::format("{} is not a file.", file.native()));
  }
  if (identity && identity->size > largest_toml_file) refuse_large_toml(file);
  return parse(read_file(file), file);
}

TomlValue TomlValue::parse(std::string_view bytes, const fs::path& file) {
  if (bytes.size() > largest_toml_file) refuse_large_toml(file);
  const Scanned scanned = scan(bytes);
  if (scanned.dots > most_toml_dots) refuse_large_toml(file);
  TomlValue top;
  top.file_ = std::make_shared<const std::string>(file.native());
  try {
    TomlConverter::fill(top, toml::parse(scanned.text), 0);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    const char* advice = contains(error.description(), "utf-8") ? ". Save it as UTF-8." : "";
    throw Error(ErrorKind::bad_value, fmt::format("{}, line {}: {}{}\n    {}", file.native(), line, error.description(),
                                                  advice, line_at(scanned.text, line)));
  }
  return top;
}

void TomlValue::require(Type type) const {
  constexpr std::array<std::string_view, 6> names = {"a table",        "a list",        "a string in quotes",
                                                     "a whole number", "true or false", "a fraction or a date"};
  if (type_ == type) return;
  fail(fmt::format("must be {}, but is {}.", names.at(static_cast<std::size_t>(type)),
                   names.at(static_cast<std::size_t>(type_))));
}

const std::string& TomlValue::text() const {
  require(Type::text);
  if (text_.find('\0') != std::string::npos) fail("must not have a NUL character.");
  return text_;
}

std::int64_t TomlValue::integer() const {
  require(Type::integer);
  return number_;
}

bool TomlValue::boolean() const {
  require(Type::boolean);
  return number_ != 0;
}

const std::vector<TomlValue>& TomlValue::items() const {
  require(Type::list);
  return children_;
}

std::vector<std::string> TomlValue::texts() const {
  std::vector<std::string> texts;
  for (const TomlValue& item : items()) texts.push_back(item.text());
  return texts;
}

const std::vector<TomlValue>& TomlValue::members() const {
  require(Type::table);
  for (const TomlValue& member : children_) member.known_ = true;
  return children_;
}

const TomlValue* TomlValue::find(std::string_view name) const {
  require(Type::table);
  const auto found = std::ranges::find(children_, name, &TomlValue::name_);
  if (found == children_.end()) return nullptr;
  found->known_ = true;
  return &*found;
}

const TomlValue& TomlValue::at(std::string_view name) const {
  const TomlValue* member = find(name);
  if (member == nullptr) fail(fmt::format("lacks the key '{}'.", name));
  return *member;
}

std::string TomlValue::text_at(std::string_view name) const {
  const TomlValue* member = find(name);
  return member == nullptr ? std::string() : member->text();
}

std::vector<std::string> TomlValue::texts_at(std::string_view name) const {
  const TomlValue* member = find(name);
  return member == nullptr ? std::vector<std::string>() : member->texts();
}

std::vector<const TomlValue*> TomlValue::unknown_members() const {
  std::vector<const TomlValue*> unknown;
  for (const TomlValue& child : children_) {
    const std::vector<const TomlValue*> more = child.known_ ? child.unknown_members() : std::vector{&child};
    unknown.insert(unknown.end(), more.begin(), more.end());
  }
  return unknown;
}

std::string TomlValue::place() const {
  return fmt::format("{}, line {}: {}", *file_, line_, key_.empty() ? "the file" : key_);
}

void TomlValue::fail(std::string_view problem) const {
  throw Error(ErrorKind::bad_value, fmt::format("{} {}", place(), problem));
}

}  // namespace fatwood
