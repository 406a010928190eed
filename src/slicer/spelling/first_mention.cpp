#include "slicer/spelling/first_mention.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>

#include "slicer/index/lookup.h"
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
      : index_(index), text_(index.text), lookup_(index), templates_(text_.words()), classes_(text_.words()) {
    for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
      const Declaration& declaration = index.declarations[id];
      if (!is_identifier(declaration.name) || declaration.is_block()) continue;
      if (declaration.kind <= Kind::enumeration) classes_[declaration.name].push_back(id);
      if (declaration.traits.templated && !index.is_member(declaration)) templates_[declaration.name].push_back(id);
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
    std::set<Word> holders{index_.declarations[last].name};
    std::set<Word> harmless;
    bool is_in_library = false;
    for (DeclarationId at = last + 1; at < index_.declarations.size(); ++at) {
      const Declaration& declaration = index_.declarations[at];
      if (declaration.is_block() || !spells(declaration, holders)) continue;
      if (!id.may_be_dependent && writes(declaration, name, wanted, last)) return true;
      if (!declaration.traits.user) {
        if (may_lead_to(name, declaration.own_text(), harmless)) return false;
        is_in_library = true;
      }
      if (!index_.is_member(declaration) || declaration.kind != Kind::function) holders.insert(declaration.name);
      holders.insert(index_.declarations[index_.outermost(at)].name);
      holders.erase(Word::end);
    }
    // The bodies of templates have their turn at the end.
    return !is_in_library;
  }

 private:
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

  [[nodiscard]] bool spells(const Declaration& declaration, const std::set<Word>& words) const {
    const Range range = declaration.own_text();
    for (Position at = range.begin; at < range.end; ++at) {
      if (is_identifier(text_[at]) && at != declaration.name_at && words.contains(text_[at])) return true;
    }
    return false;
  }

  // Whether the first mention of the template in the declaration is the wanted one.
  [[nodiscard]] bool writes(const Declaration& declaration, Word name, const std::vector<std::string_view>& wanted,
                            DeclarationId last) {
    const Range range = declaration.own_text();
    const Syntax syntax(index_, declaration);
    Position at = range.begin;
    while (at < range.end && text_[at] != name) ++at;
    const Position end = at < range.end && text_[at + 1] == Word::less ? syntax.after_arguments(at + 1) : nowhere;
    if (end == nowhere) return false;
    std::vector<std::string_view> tokens;
    for (; at < end; ++at) {
      tokens.push_back(text_.spelling(at));
      if (text_[at] != index_.declarations[last].name) continue;
      Position begin = at;
      while (text_[begin - 1] == Word::scope && is_identifier(text_[begin - 2])) begin -= 2;
      const Found found = lookup_.resolve(declaration, {begin, at + 1});
      if (found.symbols != std::vector{index_.declarations[last].symbol}) return false;
    }
    return essence(tokens) == wanted;
  }

  // Whether the text names the template, or another whose instantiation does at once.
  [[nodiscard]] bool may_lead_to(Word name, Range first, std::set<Word>& seen) const {
    for (std::vector<Range> pending{first}; !pending.empty();) {
      const Range range = pending.back();
      pending.pop_back();
      for (Position at = range.begin; at < range.end; ++at) {
        const Word word = text_[at];
        if (word == name) return true;
        if (!is_identifier(word) || templates_[word].empty() || !seen.insert(word).second) continue;
        for (const DeclarationId id : templates_[word]) add_instantiated_text(id, name, pending);
      }
    }
    return false;
  }

  void add_instantiated_text(DeclarationId id, Word name, std::vector<Range>& pending) const {
    const Declaration& outer = index_.declarations[id];
    // These are chosen only for a type that exists already.
    if (text_.has(outer.arguments, name) || (outer.kind == Kind::function && text_.has(outer.parameters, name))) return;
    for (DeclarationId member = id; member < outer.next; ++member) {
      const Declaration& inner = index_.declarations[member];
      const bool waits = inner.has_body() && !inner.traits.is_constexpr && !inner.traits.deduced_type;
      pending.push_back(waits ? Range{inner.text.begin, inner.tail} : inner.own_text());
    }
  }

  const Index& index_;
  const Text& text_;
  Lookup lookup_;
  PerWord<std::vector<DeclarationId>> templates_;
  PerWord<std::vector<DeclarationId>> classes_;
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
