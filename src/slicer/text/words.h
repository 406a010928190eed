#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/large_vector.h"
#include "slicer/text/saved_arrays.h"

namespace fatwood::slicer {

// What a token is. Spellings that the slicer treats alike share one word; each identifier has its own, from
// first_identifier up.
enum class Word : std::uint32_t {  // NOLINT(performance-enum-size): identifiers take the higher values
  end,
  literal,
  string,
  suffixed_literal,

  open_paren,
  close_paren,
  open_square,
  close_square,
  open_brace,
  close_brace,
  semicolon,
  comma,
  colon,
  scope,
  ellipsis,
  dot,
  arrow,
  less,
  greater,  // `>>` is two of these
  assign,
  star,
  ampersand,
  logical_and,
  logical_or,
  tilde,
  other_operator,

  builtin_type,
  void_,
  auto_,
  const_,
  qualifier,  // volatile and restrict
  static_,
  extern_,
  inline_,
  constexpr_,  // consteval too
  virtual_,
  explicit_,
  friend_,
  typedef_,
  other_specifier,
  class_,  // struct and union too
  enum_,
  typename_,
  decltype_,  // and others that make a type of what is in parentheses
  attribute,
  alignas_,
  asm_,
  extension,
  template_,
  namespace_,
  using_,
  concept_,
  requires_,
  static_assert_,
  access,
  operator_,
  noexcept_,  // throw too
  try_,
  catch_,
  for_,
  condition,  // if, while and switch
  new_,
  delete_,
  cast,
  coroutine,
  this_,
  other_keyword,

  // The names of functions that have no identifier.
  constructor,
  destructor,
  conversion,
  literal_operator,

  first_identifier,
  final_ = first_identifier,
  override_,
  std_,
  begin_,
  end_,
  get_,
  first_operator_name,
};

// These have the words from first_operator_name on.
inline constexpr std::string_view operator_names =
    "operator+ operator- operator* operator/ operator% operator^ operator& operator| operator~ operator! operator= "
    "operator< operator> operator+= operator-= operator*= operator/= operator%= operator^= operator&= operator|= "
    "operator<< operator>> operator<<= operator>>= operator== operator!= operator<= operator>= operator<=> operator&& "
    "operator|| operator++ operator-- operator, operator->* operator-> operator() operator[] "
    "operatorco_await operatornew operatordelete operatornew[] operatordelete[]";

inline constexpr std::size_t operator_count = std::count(operator_names.begin(), operator_names.end(), ' ') + 1;

// By operator_number.
using Operators = std::bitset<operator_count>;

[[nodiscard]] constexpr std::size_t operator_number(Word word) {
  return static_cast<std::size_t>(word) - static_cast<std::size_t>(Word::first_operator_name);
}
[[nodiscard]] constexpr bool is_operator_name(Word word) {
  return word >= Word::first_operator_name && operator_number(word) < operator_count;
}
// The four forms of new and delete, which end the list.
[[nodiscard]] constexpr bool is_allocation(Word word) {
  return is_operator_name(word) && operator_number(word) >= operator_count - 4;
}
[[nodiscard]] constexpr bool is_identifier(Word word) { return word >= Word::first_identifier; }
[[nodiscard]] constexpr bool is_type_keyword(Word word) { return word >= Word::builtin_type && word <= Word::auto_; }
[[nodiscard]] constexpr bool is_cv(Word word) { return word == Word::const_ || word == Word::qualifier; }
[[nodiscard]] constexpr bool is_pointer_operator(Word word) { return word >= Word::star && word <= Word::logical_and; }
[[nodiscard]] constexpr bool is_opener(Word word) {
  return word == Word::open_paren || word == Word::open_square || word == Word::open_brace;
}
[[nodiscard]] constexpr bool is_closer(Word word) {
  return word == Word::close_paren || word == Word::close_square || word == Word::close_brace;
}

// Gives each spelling its word. Spellings must outlive the table.
class WordTable {
 public:
  WordTable();

  void save(ArrayWriter& writer) const;
  // Into a new table.
  void load(ArrayReader& saved);

  Word intern(std::string_view spelling);
  // Word::end if the text never spells it.
  [[nodiscard]] Word find(std::string_view spelling) const;
  [[nodiscard]] std::string_view spelling(Word word) const { return spellings_[static_cast<std::size_t>(word)]; }
  [[nodiscard]] std::size_t size() const { return spellings_.size(); }

 private:
  struct Slot {
    const char* text = nullptr;
    std::uint32_t length = 0;
    Word word = Word::end;
  };

  [[nodiscard]] std::size_t locate(std::string_view spelling) const;
  void add(std::size_t slot, std::string_view spelling, Word word);
  void resize(std::size_t slots);

  LargeVector<Slot> slots_;
  LargeVector<std::string_view> spellings_;
  std::size_t filled_ = 0;
};

// A value for every word of one text.
template <class Value>
class PerWord {
 public:
  explicit PerWord(const WordTable& words) : values_(words.size()) {}
  Value& operator[](Word word) { return values_[static_cast<std::size_t>(word)]; }
  const Value& operator[](Word word) const { return values_[static_cast<std::size_t>(word)]; }
  void release() { values_ = LargeVector<Value>(); }

 private:
  LargeVector<Value> values_;
};

// Calls `visit` with each item of a list that is separated by single spaces.
template <class Visit>
void for_each_listed(std::string_view list, Visit visit) {
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(' '));
    visit(item);
    list.remove_prefix(item.size() == list.size() ? item.size() : item.size() + 1);
  }
}

[[nodiscard]] bool is_listed(std::string_view list, std::string_view item);

[[nodiscard]] inline bool is_standard_namespace(std::string_view name) { return is_listed("std __gnu_cxx", name); }

}  // namespace fatwood::slicer
