#include "slicer/spelling/first_mention.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>

#include "slicer/spelling/instantiations.h"
#include "slicer/spelling/pretty_name.h"

namespace fatwood::slicer {
namespace {

// Each reads the text once. Further types count as doubtful, so that the time stays linear.
constexpr std::size_t most_searches = 64;

// The tokens of a type that tell it from others, however it is qualified.
std::vector<std::string_view> essence(const std::vector<std::string_view>& tokens) {
  std::vector<std::string_view> kept;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool qualifies = at + 1 < tokens.size() && tokens[at + 1] == "::" && tokens[at] != ">";
    const bool is_implied = tokens[at] == "int" && at > 0 && is_listed("long short", tokens[at - 1]);
    if (!qualifies && !is_implied && tokens[at] != "::") kept.push_back(tokens[at]);
  }
  return kept;
}

class FirstMention {
 public:
  explicit FirstMention(const Index& index)
      : index_(index), text_(index.text), lookup_(index), classes_(text_.words()) {
    for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
      const Declaration& declaration = index.declarations[id];
      if (declaration.is_block() || declaration.kind > Kind::enumeration) continue;
      if (is_identifier(declaration.name)) classes_[declaration.name].push_back(id);
    }
  }

  [[nodiscard]] bool may_vary(const TemplateId& id) const {
    const Word name = text_.words().find(id.name);
    return !classes_[name].empty() && (id.may_be_dependent || has_defaults(name));
  }

  // No text can make the type unless it gets hold of the class in it that is declared last.
  [[nodiscard]] bool is_written_first(const TemplateId& id, const std::string& scope) {
    const Word name = text_.words().find(id.name);
    DeclarationId last = classes_[name].front();
    for (const std::string& part : id.qualified_names) {
      if (const DeclarationId found = class_called(part, scope); found != none) last = std::max(last, found);
    }
    const std::vector<std::string_view> wanted = essence(id.tokens);
    holders_.clear();
    add_holder(last);
    instantiations_.clear();
    bool is_in_library = false;
    for (DeclarationId at = last + 1; at < index_.declarations.size();) {
      const Declaration& outer = index_.declarations[at];
      if (index_.is_appended(outer)) break;
      // Members use each other without the name of their class, so a class counts as a whole.
      const DeclarationId end = outer.is_block() ? at + 1 : std::max(outer.next, at + 1);
      const DeclarationId first = std::exchange(at, end);
      DeclarationId naming = outer.is_block() ? end : first;
      while (naming < end && !names_holder(naming)) ++naming;
      if (naming == end) continue;
      for (const auto& [member, range] : in_order_of_reading(first, end)) {
        if (!id.may_be_dependent && writes(index_.declarations[member], range, name, wanted, last)) return true;
        if (!outer.traits.user && instantiations_.may_lead_to(name, member, range)) return false;
      }
      is_in_library |= !outer.traits.user;
      add_holder(index_.outermost(first));
    }
    // The bodies of templates have their turn at the end.
    return !is_in_library;
  }

 private:
  using Part = std::pair<DeclarationId, Range>;

  [[nodiscard]] bool has_defaults(Word name) const {
    return std::ranges::any_of(classes_[name], [&](DeclarationId id) {
      return std::ranges::any_of(index_.parameters_of(index_.declarations[id]), &TemplateParameter::has_default);
    });
  }

  // The first declaration that a qualified name may mean. GCC leaves out the scope of the function itself.
  [[nodiscard]] DeclarationId class_called(const std::string& name, const std::string& own_scope) const {
    const Word word = text_.words().find(std::string_view(name).substr(name.rfind(':') + 1));
    const std::string nested = own_scope + "::" + name;
    for (const DeclarationId id : classes_[word]) {
      std::string full(text_.words().spelling(word));
      for (ScopeId at = index_.declarations[id].context; at != global_scope; at = index_.scopes[at].parent) {
        const Word scope = index_.scopes[at].name;
        full.insert(0, "::").insert(0, scope == Word::end ? "{anonymous}" : text_.words().spelling(scope));
      }
      if (full == name || full == nested) return id;
    }
    return none;
  }

  void add_holder(DeclarationId id) {
    const Declaration& declaration = index_.declarations[id];
    if (is_identifier(declaration.name)) holders_[declaration.name].insert(declaration.symbol);
  }

  [[nodiscard]] Found resolve_ending_at(const Declaration& declaration, Position last) {
    Position begin = last;
    while (text_[begin - 1] == Word::scope && is_identifier(text_[begin - 2])) begin -= 2;
    const Word before = text_[begin - 1];
    if (before == Word::scope || before == Word::dot || before == Word::arrow) return {.maybe_member = true};
    return lookup_.resolve(declaration, {begin, last + 1});
  }

  [[nodiscard]] bool names_holder(DeclarationId id) {
    const Declaration& declaration = index_.declarations[id];
    const Range range = declaration.own_text();
    for (Position at = range.begin; at < range.end; ++at) {
      const auto holder =
          is_identifier(text_[at]) && at != declaration.name_at ? holders_.find(text_[at]) : holders_.end();
      if (holder == holders_.end()) continue;
      // Only a qualified name is certain: a call may be found by its arguments.
      const Found found = text_[at - 1] == Word::scope ? resolve_ending_at(declaration, at) : Found();
      const auto is_holder = [&](SymbolId symbol) { return holder->second.contains(symbol); };
      if (found.maybe_member || found.symbols.empty() || std::ranges::any_of(found.symbols, is_holder)) return true;
    }
    return false;
  }

  // A compiler reads the bodies of members after the whole class.
  [[nodiscard]] std::vector<Part> in_order_of_reading(DeclarationId first, DeclarationId end) const {
    std::vector<Part> parts;
    for (const bool bodies : {false, true}) {
      for (DeclarationId id = first; id < end; ++id) {
        const Declaration& member = index_.declarations[id];
        const Range all = member.own_text();
        const Position body = member.has_body() ? member.tail : all.end;
        parts.emplace_back(id, bodies ? Range{body, all.end} : Range{all.begin, body});
      }
    }
    return parts;
  }

  // Whether the first mention of the template in the range is the wanted one.
  [[nodiscard]] bool writes(const Declaration& declaration, Range range, Word name,
                            const std::vector<std::string_view>& wanted, DeclarationId last) {
    const Syntax syntax(index_, declaration);
    Position at = range.begin;
    while (at < range.end && text_[at] != name) ++at;
    const Position end = at < range.end && text_[at + 1] == Word::less ? syntax.after_arguments(at + 1) : nowhere;
    if (end == nowhere) return false;
    std::vector<std::string_view> tokens;
    for (; at < end; ++at) {
      tokens.push_back(text_.spelling(at));
      const Declaration& needed = index_.declarations[last];
      if (text_[at] == needed.name && resolve_ending_at(declaration, at).symbols != std::vector{needed.symbol})
        return false;
    }
    return essence(tokens) == wanted;
  }

  const Index& index_;
  const Text& text_;
  Lookup lookup_;
  Instantiations instantiations_{index_, lookup_};
  PerWord<std::vector<DeclarationId>> classes_;
  std::map<Word, std::set<SymbolId>> holders_;  // through which text can get hold of the class
};

}  // namespace

std::multimap<std::string, std::string> doubtful_spellings(const Index& index,
                                                           std::span<const std::string_view> functions) {
  std::multimap<std::string, std::string> doubtful;
  std::optional<FirstMention> first_mention;
  std::map<std::string, bool> verdicts;
  for (const std::string_view function : functions) {
    const PrettyName name = read_pretty_name(function);
    for (const TemplateId& id : name.specializations) {
      if (!first_mention) first_mention.emplace(index);
      if (!first_mention->may_vary(id)) continue;
      const auto [verdict, is_new] = verdicts.try_emplace(name.scope + ' ' + std::string(id.text), true);
      if (is_new && verdicts.size() <= most_searches)
        verdict->second = !first_mention->is_written_first(id, name.scope);
      if (verdict->second) doubtful.emplace(id.text, function);
    }
  }
  return doubtful;
}

}  // namespace fatwood::slicer
