#include "slicer/usual/usual_slice.h"

#include <algorithm>

#include "slicer/mark/launches.h"

namespace fatwood::slicer {
namespace {

constexpr Position most_usual_tokens = 50'000;

bool users_text_has(const Text& text, std::string_view spelling) {
  const Word word = text.words().find(spelling);
  return word != Word::end && std::ranges::any_of(text.user_text(), [&](Range range) { return text.has(range, word); });
}

// Only cudafe++ can tell that a library's host code calls such a function, and it is to get none of that code.
bool may_be_called_by_a_library(const Index& index, const Declaration& declaration) {
  const Traits& traits = declaration.traits;
  if (!traits.user || declaration.is_block() || traits.is_kernel) return false;
  if (!traits.on_device) return holds_device_code(index.text, declaration.own_text());
  return declaration.kind == Kind::function && !traits.on_host &&
         (index.scopes[declaration.context].is_class || !is_identifier(declaration.name) ||
          is_operator_name(declaration.name));
}

}  // namespace

Position end_of_opening(const Index& index) {
  const Text& text = index.text;
  if (text.user_text().empty()) return nowhere;
  const Position first = text.user_text().front().begin;
  Position count = 0;
  for (const Range range : text.user_text()) count += range.end - range.begin;
  if (first + count != text.all().end) return nowhere;
  bool has_users = false;
  for (const Directive& directive : text.directives({0, nowhere})) {
    if (directive.reach == Reach::macro) continue;
    const bool is_users = !text.is_librarys(directive);
    if (is_users ? directive.next_token < first : has_users || directive.next_token > first) return nowhere;
    has_users |= is_users;
  }
  DeclarationId id = 0;
  while (id < index.declarations.size() && index.declarations[id].text.begin < first) id = index.declarations[id].next;
  return id < index.declarations.size() && index.declarations[id].text.begin == first ? first : nowhere;
}

bool may_be_usual(const Index& index, const Purpose& purpose) {
  const Position opening = index.text.appendix().empty() ? nowhere : end_of_opening(index);
  if (opening == nowhere || index.text.all().end - opening > most_usual_tokens) return false;
  if (!index.words[index.text.words().find("TensorBase")].is_class) return false;
  return !purpose.cuda || std::ranges::none_of(index.declarations, [&](const Declaration& declaration) {
    return may_be_called_by_a_library(index, declaration);
  });
}

std::unique_ptr<IndexedView> mark_as_usual(const IndexedText& source, Purpose purpose,
                                           std::span<const std::string> needed_bodies) {
  purpose.is_usual = true;
  auto view = std::make_unique<IndexedView>(source, purpose);
  Marker& marker = view->marker;
  marker.keep_bodies(needed_bodies);
  const auto binding = static_cast<DeclarationId>(source.index.declarations.size() - 1);
  constexpr std::string_view why = "most extensions use it, and this one shares their slice";
  marker.assume_runs(binding - 1, why);
  if (users_text_has(source.text, "pybind11")) marker.assume_runs(binding, why);
  marker.run();
  marker.take_raised();
  marker.take_users_text();
  marker.run();
  const auto is_users = [&](DeclarationId id) { return source.index.declarations[id].traits.user; };
  return std::ranges::all_of(marker.take_raised(), is_users) ? std::move(view) : nullptr;
}

}  // namespace fatwood::slicer
