#include "slicer/index/lookup.h"

#include <algorithm>
#include <unordered_set>

namespace fatwood::slicer {
namespace {

// Aliases and bases can form cycles and wide trees. Past these bounds a name counts as unknown.
constexpr std::size_t deepest_resolution = 64;
constexpr std::size_t most_resolution_steps = 2048;
constexpr std::size_t most_ancestors = 512;

class Descent {
 public:
  Descent(std::size_t& depth, std::size_t& steps) : depth_(depth) {
    steps = depth_++ == 0 ? 0 : steps + 1;
    too_far_ = depth_ > deepest_resolution || steps > most_resolution_steps;
  }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { --depth_; }
  [[nodiscard]] bool too_far() const { return too_far_; }

 private:
  std::size_t& depth_;
  bool too_far_;
};

// A class may share its name with a function or a variable, and be declared later than that.
bool hides_for(const Symbol& symbol, bool types_only) {
  return !types_only || (symbol.is_type && !symbol.is_function && !symbol.is_value);
}

void add_once(std::vector<std::uint32_t>& list, std::uint32_t item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
}

}  // namespace

ScopeId Lookup::lexical_scope(const Declaration& declaration) const {
  return declaration.parent == none ? global_scope : index_.declarations[declaration.parent].inner;
}

const std::vector<ScopeId>& Lookup::visible_in(ScopeId space) {
  if (nominations_seen_ != index_.nominations) visible_.clear();
  nominations_seen_ = index_.nominations;
  const auto [entry, added] = visible_.try_emplace(space);
  std::vector<ScopeId>& list = entry->second;
  if (!added) return list;
  std::unordered_set<ScopeId> seen{space};
  list.push_back(space);
  for (std::size_t i = 0; i < list.size(); ++i) {
    for (const ScopeId next : index_.scopes[list[i]].nominated) {
      if (seen.insert(next).second) list.push_back(next);
    }
  }
  std::sort(list.begin(), list.end());
  return list;
}

void Lookup::search_namespace(Word name, ScopeId space, Found& found) {
  const IdList& candidates = index_.words[name].in_namespaces;
  if (candidates.empty()) return;
  const std::vector<ScopeId>& visible = visible_in(space);
  if (candidates.size() <= 4 * visible.size()) {
    for (const SymbolId symbol : candidates) {
      if (std::binary_search(visible.begin(), visible.end(), index_.symbols[symbol].scope)) {
        add_once(found.symbols, symbol);
      }
    }
    return;
  }
  for (const ScopeId scope : visible) {
    const SymbolId symbol = index_.find(scope, name);
    if (symbol != none) add_once(found.symbols, symbol);
  }
}

// Returns whether the class certainly hides all outside it.
bool Lookup::search_class(Word name, ScopeId scope, const Site& site, bool types_only, Found& found) {
  const auto search = [&](ScopeId in, bool complete) {
    const Scope& searched = index_.scopes[in];
    found.maybe_member |= searched.has_unparsed;
    const SymbolId own = index_.declarations[searched.declaration].symbol;
    if (searched.name == name && own != none) {
      add_once(found.symbols, own);
      return true;
    }
    const SymbolId id = index_.find(in, name);
    if (id == none) return false;
    add_once(found.symbols, id);
    const Symbol& symbol = index_.symbols[id];
    return (complete || symbol.visible_from <= site.at) && hides_for(symbol, types_only);
  };
  if (search(scope, site.sees_whole_class) && !site.in_doubt) return true;
  const Ancestry& bases = ancestry(scope);
  found.maybe_member |= bases.has_unknown_nondependent;
  bool hides = false;
  for (const Ancestor& base : bases.list) {
    if (!base.dependent) hides |= search(base.scope, true) && base.certain;
  }
  // A class's own head does not see its bases.
  return hides && !site.in_doubt && site.at > index_.declarations[index_.scopes[scope].declaration].brace;
}

Found Lookup::unqualified(Word name, const Site& site, bool types_only) {
  Found found{.maybe_member = site.in_doubt};
  Site here = site;
  for (ScopeId scope = site.scope; scope != none; scope = index_.scopes[scope].parent) {
    if (index_.scopes[scope].is_class) {
      found.is_member = search_class(name, scope, here, types_only, found);
      if (found.is_member) break;
      here.in_doubt |= index_.declarations[index_.scopes[scope].declaration].traits.owner_in_doubt;
      found.maybe_member |= here.in_doubt;
      continue;
    }
    search_namespace(name, scope, found);
    // What a directive makes visible may count as a member of an outer namespace, so only a namespace's own hides.
    const bool hides = std::any_of(found.symbols.begin(), found.symbols.end(), [&](SymbolId id) {
      const Symbol& symbol = index_.symbols[id];
      return symbol.scope == scope && symbol.visible_from <= site.at && hides_for(symbol, types_only);
    });
    if (hides) break;
  }
  return found;
}

Found Lookup::qualified(Word name, const Scopes& scopes) {
  Found found{.maybe_member = scopes.maybe_other_class};
  for (const ScopeId scope : scopes.list) {
    if (!index_.scopes[scope].is_class) {
      search_namespace(name, scope, found);
      continue;
    }
    found.maybe_member |= index_.scopes[scope].has_unparsed;
    if (const SymbolId own = index_.find(scope, name); own != none) {
      found.symbols.push_back(own);
      continue;
    }
    const Ancestry& bases = ancestry(scope);
    found.maybe_member |= bases.has_unknown;
    for (const Ancestor& base : bases.list) {
      const SymbolId inherited = index_.find(base.scope, name);
      if (inherited != none) add_once(found.symbols, inherited);
    }
  }
  return found;
}

Found Lookup::resolve(const Declaration& declaration, Range name) {
  const Descent descent(depth_, steps_);
  const Text& text = index_.text;
  const Syntax syntax(index_, declaration);
  Found unknown{.maybe_member = true};
  if (descent.too_far()) return unknown;
  Found found;
  Scopes scopes{.list = {global_scope}};
  for (Position at = name.begin; at < name.end; ++at) {
    if (text[at] == Word::scope || text[at] == Word::template_) continue;
    const Word word = text[at] == Word::operator_ ? syntax.operator_name(at).first : text[at];
    if (!is_identifier(word)) return unknown;
    const bool first = at == name.begin;
    if (first && index_.template_parameter(declaration, word) != nullptr) return unknown;
    const bool lexical = at <= declaration.name_at || declaration.arguments.contains(at);
    const Site site{lexical ? lexical_scope(declaration) : declaration.context, at, false,
                    !lexical && declaration.traits.owner_in_doubt};
    if (text[at] == Word::operator_) at = name.end;
    if (text[at + 1] == Word::less && at + 1 < name.end) at = syntax.after_arguments(at + 1) - 1;
    const bool last = at >= name.end - 1 || (at + 2 == name.end && text[at + 1] == Word::scope);
    found = first ? unqualified(word, site, text[at + 1] == Word::scope) : qualified(word, scopes);
    if (last) break;
    scopes = scopes_of(found);
  }
  return found;
}

Found Lookup::resolve_alias(const Declaration& alias) {
  if (alias.kind != Kind::alias) return resolve(alias, alias.type);
  const std::optional<NamedType> target = Syntax(index_, alias).named_type(alias.type.begin);
  // In a typedef the name follows the type at once.
  const Position plain_end = alias.traits.is_typedef ? alias.name_at : alias.type.end;
  if (!target || target->end != plain_end || target->end != target->name.text.end || alias.traits.compound ||
      (alias.traits.is_typedef && index_.text[alias.name_at + 1] != Word::semicolon)) {
    return {.maybe_member = true};
  }
  return resolve(alias, target->name.text);
}

void Lookup::add_scopes(SymbolId symbol, Scopes& scopes) {
  const Descent descent(depth_, steps_);
  scopes.maybe_other_class |= descent.too_far();
  if (descent.too_far()) return;
  const Word name = index_.symbols[symbol].name;
  for (const DeclarationId id : index_.symbols[symbol].declarations) {
    const Declaration& declaration = index_.declarations[id];
    if (declaration.kind == Kind::namespace_block) {
      ScopeId space = declaration.inner;
      while (index_.scopes[space].parent != index_.symbols[symbol].scope) space = index_.scopes[space].parent;
      add_once(scopes.list, space);
      return;
    }
    if (declaration.kind == Kind::class_definition) {
      scopes.list.push_back(declaration.inner);
    } else if (declaration.name == name &&
               (declaration.kind == Kind::alias || declaration.kind == Kind::using_declaration ||
                declaration.kind == Kind::namespace_alias)) {
      const Found target = resolve_alias(declaration);
      scopes.maybe_other_class |= target.maybe_member || target.symbols.empty();
      for (const SymbolId next : target.symbols) {
        if (next != symbol) add_scopes(next, scopes);
      }
    } else if (declaration.kind == Kind::alias) {
      scopes.maybe_other_class = true;
    }
  }
}

Scopes Lookup::scopes_of(const Found& found) {
  Scopes scopes{.maybe_other_class = found.maybe_member || found.symbols.empty()};
  for (const SymbolId symbol : found.symbols) add_scopes(symbol, scopes);
  std::sort(scopes.list.begin(), scopes.list.end());
  scopes.list.erase(std::unique(scopes.list.begin(), scopes.list.end()), scopes.list.end());
  return scopes;
}

SymbolId Lookup::type_of(const Declaration& declaration, const Name& name, bool through_aliases) {
  Found pending = resolve(declaration, name.text);
  SymbolId type = none;
  for (std::size_t i = 0; i < pending.symbols.size(); ++i) {
    if (pending.maybe_member || i == deepest_resolution) return none;
    const Symbol& symbol = index_.symbols[pending.symbols[i]];
    if (symbol.is_function || symbol.is_value) return none;
    const Declaration& first = index_.declarations[symbol.declarations.front()];
    const bool is_alias = first.kind == Kind::alias && through_aliases && first.own_template_parameters == 0;
    if (first.name != symbol.name) return none;
    if (first.kind == Kind::using_declaration || is_alias) {
      const Found target = resolve_alias(first);
      if (target.maybe_member || target.symbols.empty()) return none;
      if (target.symbols.front() == pending.symbols[i]) return none;  // `typedef struct a a;`
      for (const SymbolId next : target.symbols) add_once(pending.symbols, next);
    } else if (type == none && !first.traits.compound && first.kind >= Kind::class_definition &&
               first.kind <= Kind::enumeration) {
      type = pending.symbols[i];
    } else {
      return none;
    }
  }
  return type;
}

void Lookup::add_base(const Declaration& derived, Range base, Ancestry& result) {
  const Text& text = index_.text;
  bool dependent = false;
  for (Position at = base.begin; at < base.end; ++at) {
    dependent |= is_identifier(text[at]) && text[at - 1] != Word::scope &&
                 index_.template_parameter(derived, text[at]) != nullptr;
  }
  while (text[base.begin] == Word::access || text[base.begin] == Word::virtual_) ++base.begin;
  const std::optional<NamedType> type = Syntax(index_, derived).named_type(base.begin);
  const Scopes scopes = type ? scopes_of(resolve(derived, type->name.text)) : Scopes{.maybe_other_class = true};
  bool unknown = scopes.maybe_other_class || scopes.list.empty();
  bool unknown_nondependent = unknown;
  for (const ScopeId scope : scopes.list) {
    if (!index_.scopes[scope].is_class || scope == derived.inner) continue;
    const bool certain = !scopes.maybe_other_class && scopes.list.size() == 1 && !derived.traits.templated &&
                         !index_.declarations[index_.scopes[scope].declaration].traits.templated;
    const Ancestry& further = ancestry(scope);
    if (result.list.size() + further.list.size() >= most_ancestors) {
      unknown = unknown_nondependent = true;
      break;
    }
    result.list.push_back({scope, certain, dependent});
    // Once the base is a class, not a template, its own dependent bases are searched too.
    for (const Ancestor& next : further.list) result.list.push_back({next.scope, certain && next.certain, dependent});
    unknown |= further.has_unknown;
    unknown_nondependent |= further.has_unknown;
  }
  result.has_unknown |= unknown;
  result.has_unknown_nondependent |= unknown_nondependent && !dependent;
}

const Lookup::Ancestry& Lookup::ancestry(ScopeId scope) {
  const auto [entry, added] = ancestries_.try_emplace(scope);
  Ancestry& stored = entry->second;
  const Declaration& derived = index_.declarations[index_.scopes[scope].declaration];
  if (!added || derived.parameters.empty()) return stored;
  stored.has_unknown = stored.has_unknown_nondependent = true;  // what a cycle of bases sees
  const Descent descent(depth_, steps_);
  if (descent.too_far()) return stored;
  Ancestry result;
  for (const Range base : Syntax(index_, derived).split_list(derived.parameters)) add_base(derived, base, result);
  return stored = std::move(result);
}

std::vector<ScopeId> Lookup::bases_of(ScopeId scope) {
  std::vector<ScopeId> bases;
  for (const Ancestor& base : ancestry(scope).list) bases.push_back(base.scope);
  return bases;
}

// In `using A::b`, either b repeats A, or A is another name of a class b.
bool Lookup::may_inherit_constructors(const Declaration& member) {
  if (!member.traits.may_inherit_constructors) return false;
  const Range qualifier{member.type.begin, member.type.end - 1};
  if (member.traits.templated || index_.text.has(qualifier, member.name)) return true;
  const Scopes bases = scopes_of(resolve(member, qualifier));
  return bases.maybe_other_class || bases.list.empty() ||
         std::ranges::any_of(bases.list, [&](ScopeId base) { return index_.scopes[base].name == member.name; });
}

bool Lookup::may_override(ScopeId scope, Word name) {
  const bool is_named_virtual = index_.words[name].is_virtual;
  const Ancestry& bases = ancestry(scope);
  // An unparsed base may declare any name.
  if (bases.has_unknown) return is_named_virtual || index_.has_unparsed_virtual;
  return std::any_of(bases.list.begin(), bases.list.end(), [&](const Ancestor& base) {
    if (index_.scopes[base.scope].has_unparsed) return true;
    const SymbolId symbol = is_named_virtual ? index_.find(base.scope, name) : none;
    if (symbol == none) return false;
    const IdList& list = index_.symbols[symbol].declarations;
    return std::any_of(list.begin(), list.end(),
                       [&](DeclarationId id) { return index_.declarations[id].traits.is_virtual; });
  });
}

}  // namespace fatwood::slicer
