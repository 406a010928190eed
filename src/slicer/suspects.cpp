#include "slicer/suspects.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace fatwood::slicer {
namespace {

// At least as lenient as GCC's and Clang's suggestions.
bool is_alike(std::string_view one, std::string_view other) {
  const auto [shorter, longer] = std::minmax({one.size(), other.size()});
  const std::size_t most_edits = (longer + 2) / 3;
  return longer - shorter <= most_edits && edit_distance(lower_case(one), lower_case(other)) <= most_edits;
}

class Suspects {
 public:
  Suspects(IndexedView& view, const Complaint& complaint)
      : index_(view.index), marker_(view.marker), complaint_(complaint), is_open_(index_.scopes.size()) {
    Lookup lookup(index_);
    for (const Declaration& declaration : index_.declarations) {
      if (!declaration.traits.user) continue;
      for (ScopeId scope = declaration.context; scope != none && !is_open_[scope];
           scope = index_.scopes[scope].parent) {
        is_open_[scope] = true;
        if (index_.scopes[scope].is_class) continue;
        for (const ScopeId visible : lookup.visible_in(scope)) is_open_[visible] = true;
      }
    }
  }

  bool keep() {
    bool found = !complaint_.in_library.empty() && marker_.open_all_gates();
    for (const std::string& name : complaint_.unmatched) found |= marker_.open_gates(index_.text.words().find(name));
    for (SymbolId id = 0; id < index_.symbols.size(); ++id) {
      if (!is_suspect(index_.symbols[id])) continue;
      marker_.keep_symbol(id);
      found = true;
    }
    return found;
  }

 private:
  [[nodiscard]] bool is_suspect(const Symbol& symbol) const {
    const Scope& scope = index_.scopes[symbol.scope];
    if (!is_identifier(symbol.name) || (scope.is_class && marker_[scope.declaration].need < Need::named)) return false;
    Need need = Need::nothing;
    for (const DeclarationId id : symbol.declarations) {
      need = std::max(need, marker_[id].has_stand_in ? Need::mentioned : marker_[id].need);
    }
    if (need >= Need::named) return false;
    const std::string name(index_.text.words().spelling(symbol.name));
    if (complaint_.in_library.contains(name)) return true;
    if (need == Need::mentioned) return symbol.is_type && complaint_.incomplete.contains(name);
    if (!complaint_.suggests) return complaint_.unknown.contains(name) && (scope.is_class || is_open_[symbol.scope]);
    return std::ranges::any_of(complaint_.unknown, [&](const std::string& other) { return is_alike(name, other); });
  }

  const Index& index_;
  Marker& marker_;
  const Complaint& complaint_;
  std::vector<bool> is_open_;  // whether the user's text can name a scope's members without a qualifier
};

}  // namespace

std::set<std::string> likely_misspellings(const Index& index) {
  constexpr std::size_t most = 4;
  const Text& text = index.text;
  PerWord<std::uint8_t> is_declared(text.words());
  for (const Symbol& symbol : index.symbols) is_declared[symbol.name] = 1;
  std::set<std::string> names;
  for (const Declaration& function : index.declarations) {
    if (!function.traits.user || !function.has_body()) continue;
    for (Position at = function.text.begin; at < function.text.end && names.size() < most; ++at) {
      const bool is_attribute =
          text[at - 1] == Word::attribute || (text[at] == Word::open_square && text[at + 1] == text[at]);
      if (is_attribute) at = text.step(at) - 1;
      if (!is_identifier(text[at]) || std::exchange(is_declared[text[at]], 1) != 0) continue;
      // A local's first mention declares it, after its type.
      const Word before = text[at - 1];
      const bool is_use = before == Word::dot || before == Word::arrow || before == Word::scope ||
                          before == Word::open_paren || before == Word::assign || before == Word::other_operator ||
                          (at > function.tail && (before == Word::semicolon || before == Word::open_brace)) ||
                          text.spelling(at - 1) == "return";
      if (is_use && !text.spelling(at).starts_with('_')) names.emplace(text.spelling(at));
    }
  }
  return names;
}

bool keep_suspects(IndexedView& view, const Complaint& complaint) { return Suspects(view, complaint).keep(); }

}  // namespace fatwood::slicer
