#include "slicer/text/words.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <utility>

namespace fatwood::slicer {
namespace {

constexpr std::size_t initial_slots = 1 << 12;

struct Keywords {
  Word word;
  std::string_view spellings;
};

constexpr auto keywords = std::to_array<Keywords>({
    {Word::ampersand, "bitand"},
    {Word::logical_and, "and"},
    {Word::logical_or, "or"},
    {Word::tilde, "compl"},
    {Word::other_operator, "not not_eq bitor xor and_eq or_eq xor_eq"},
    {Word::builtin_type,
     "bool char char8_t char16_t char32_t wchar_t short int long signed __signed __signed__ unsigned float double "
     "__int128 __float128 __float80 _Float16 __bf16 __fp16 _Complex __complex__ __builtin_va_list"},
    {Word::void_, "void"},
    {Word::auto_, "auto __auto_type"},
    {Word::const_, "const __const __const__"},
    {Word::qualifier, "volatile __volatile __volatile__ __restrict __restrict__ _Nonnull _Nullable"},
    {Word::static_, "static"},
    {Word::extern_, "extern"},
    {Word::inline_, "inline __inline __inline__"},
    {Word::constexpr_, "constexpr consteval"},
    {Word::virtual_, "virtual"},
    {Word::explicit_, "explicit"},
    {Word::friend_, "friend"},
    {Word::typedef_, "typedef"},
    {Word::other_specifier, "mutable thread_local __thread register constinit __constinit _Noreturn"},
    {Word::class_, "class struct union"},
    {Word::enum_, "enum"},
    {Word::typename_, "typename"},
    {Word::decltype_, "decltype __decltype __typeof __typeof__ __underlying_type _Atomic"},
    {Word::attribute, "__attribute__ __attribute"},
    {Word::alignas_, "alignas _Alignas"},
    {Word::asm_, "asm __asm __asm__"},
    {Word::extension, "__extension__"},
    {Word::template_, "template"},
    {Word::namespace_, "namespace"},
    {Word::using_, "using"},
    {Word::concept_, "concept"},
    {Word::requires_, "requires"},
    {Word::static_assert_, "static_assert _Static_assert"},
    {Word::access, "public protected private"},
    {Word::operator_, "operator"},
    {Word::noexcept_, "noexcept throw"},
    {Word::try_, "try"},
    {Word::catch_, "catch"},
    {Word::for_, "for"},
    {Word::condition, "if while switch"},
    {Word::new_, "new"},
    {Word::delete_, "delete"},
    {Word::cast, "static_cast const_cast reinterpret_cast dynamic_cast"},
    {Word::coroutine, "co_await co_yield co_return"},
    {Word::this_, "this"},
    {Word::literal, "true false nullptr __null"},
    {Word::other_keyword,
     "return else do case default break continue goto sizeof alignof __alignof __alignof__ typeid export __real__ "
     "__imag__ __real __imag __label__"},
});

// In the order of their enumerators.
constexpr std::string_view known_identifiers = "final override std begin end get";

}  // namespace

WordTable::WordTable() : slots_(initial_slots), spellings_(static_cast<std::size_t>(Word::first_identifier)) {
  for (const Keywords& entry : keywords) {
    for_each_listed(entry.spellings, [&](std::string_view spelling) { add(locate(spelling), spelling, entry.word); });
  }
  for_each_listed(known_identifiers, [&](std::string_view spelling) { intern(spelling); });
  for_each_listed(operator_names, [&](std::string_view spelling) { intern(spelling); });
  spellings_[static_cast<std::size_t>(Word::constructor)] = "(constructor)";
  spellings_[static_cast<std::size_t>(Word::destructor)] = "(destructor)";
  spellings_[static_cast<std::size_t>(Word::conversion)] = "(conversion)";
  spellings_[static_cast<std::size_t>(Word::literal_operator)] = "operator\"\"";
}

void WordTable::save(ArrayWriter& writer) const {
  std::vector<char> list;
  for (const std::string_view spelling : std::span(spellings_).subspan(WordTable().size())) {
    list.insert(list.end(), spelling.begin(), spelling.end());
    list.push_back(' ');
  }
  writer.put(list);
}

void WordTable::load(ArrayReader& saved) {
  const std::span<const char> list = saved.take<char>();
  const std::size_t count = std::ranges::count(list, ' ');
  resize(std::bit_ceil(2 * (filled_ + count) + initial_slots));
  spellings_.reserve(spellings_.size() + count + initial_slots);
  for_each_listed({list.data(), list.size()}, [&](std::string_view spelling) { intern(spelling); });
}

Word WordTable::intern(std::string_view spelling) {
  const std::size_t slot = locate(spelling);
  if (slots_[slot].text != nullptr) return slots_[slot].word;
  const auto word = static_cast<Word>(spellings_.size());
  spellings_.push_back(spelling);
  add(slot, spelling, word);
  return word;
}

Word WordTable::find(std::string_view spelling) const { return slots_[locate(spelling)].word; }

std::size_t WordTable::locate(std::string_view spelling) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>{}(spelling)&mask;
  while (slots_[slot].text != nullptr && std::string_view(slots_[slot].text, slots_[slot].length) != spelling) {
    slot = (slot + 1) & mask;
  }
  return slot;
}

void WordTable::add(std::size_t slot, std::string_view spelling, Word word) {
  slots_[slot] = {spelling.data(), static_cast<std::uint32_t>(spelling.size()), word};
  if (++filled_ * 2 >= slots_.size()) resize(slots_.size() * 4);
}

void WordTable::resize(std::size_t slots) {
  const LargeVector<Slot> old = std::exchange(slots_, LargeVector<Slot>(slots));
  for (const Slot& entry : old) {
    if (entry.text != nullptr) slots_[locate({entry.text, entry.length})] = entry;
  }
}

bool is_listed(std::string_view list, std::string_view item) {
  for (std::size_t at = list.find(item); at != std::string_view::npos; at = list.find(item, at + 1)) {
    const std::size_t end = at + item.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

}  // namespace fatwood::slicer
