#include "slicer/mark/shells.h"

#include <algorithm>
#include <set>

#include "slicer/index/syntax.h"
#include "slicer/scan/gates.h"

namespace fatwood::slicer {
namespace {

// The one definition of a class, if it can stand without its surroundings.
DeclarationId plain_definition(const Index& index, SymbolId type) {
  const IdList& list = index.symbols[type].declarations;
  const auto is_defined = [&](DeclarationId id) { return index.declarations[id].kind == Kind::class_definition; };
  if (std::ranges::count_if(list, is_defined) != 1) return none;
  const DeclarationId id = *std::ranges::find_if(list, is_defined);
  const Declaration& definition = index.declarations[id];
  const Traits& traits = definition.traits;
  const bool is_plain = !traits.templated && !traits.compound && !traits.user && !traits.acts_unnamed &&
                        !definition.is_qualified() && !index.is_member(definition) &&
                        !index.scopes[definition.inner].has_unparsed;
  return is_plain ? id : none;
}

bool may_be_abstract(const Index& index, Lookup& lookup, ScopeId scope) {
  std::vector<ScopeId> classes = lookup.bases_of(scope);
  classes.push_back(scope);
  const auto is_virtual = [&](DeclarationId id) { return index.declarations[id].traits.is_virtual; };
  const auto has_virtual = [&](SymbolId id) { return std::ranges::any_of(index.symbols[id].declarations, is_virtual); };
  return lookup.may_override(scope, Word::destructor) || std::ranges::any_of(classes, [&](ScopeId id) {
           return std::ranges::any_of(index.scopes[id].symbols, has_virtual);
         });
}

// A definition outside the class can make a constructor convert.
bool gets_defaults_outside(const Index& index, ScopeId scope) {
  const SymbolId constructors = index.find(scope, Word::constructor);
  return constructors != none && std::ranges::any_of(index.symbols[constructors].declarations, [&](DeclarationId id) {
           const Declaration& constructor = index.declarations[id];
           return constructor.is_qualified() && index.text.has(constructor.parameters, Word::assign);
         });
}

bool spells(const Text& text, Range range, std::string_view words) {
  for (Position at = range.begin; at < range.end; ++at) {
    if (is_listed(words, text.spelling(at))) return true;
  }
  return false;
}

// Whether its members and bases cannot have deleted its destructor. Whoever defines a constructor needs theirs, unless
// they are in a union.
bool is_destroyed_as_declared(const Index& index, DeclarationId id) {
  const Text& text = index.text;
  const Declaration& definition = index.declarations[id];
  bool has_own = false;
  bool constructs = false;
  index.for_each_member(id, [&](DeclarationId member_id) {
    const Declaration& member = index.declarations[member_id];
    has_own |= member.name == Word::destructor && !member.traits.initialized;
    if (member.name != Word::constructor || !member.has_body() || member.traits.templated) return;
    const bool may_delegate =
        text[member.tail] != Word::open_brace && index.find(definition.inner, text[member.tail + 1]) == none;
    constructs |= !may_delegate;
  });
  return has_own || (constructs && !spells(text, definition.text, "union"));
}

Parameter first_parameter(const Index& index, const Declaration& constructor) {
  return Syntax(index, constructor).parameters(constructor.parameters).front();
}

Range after_parameters(const Declaration& function) {
  return {function.parameters.end, std::min(function.tail, function.text.end)};
}

}  // namespace

std::optional<Shell> shell_of(const Index& index, Lookup& lookup, SymbolId type) {
  Shell shell{.definition = plain_definition(index, type)};
  if (shell.definition == none) return std::nullopt;
  const ScopeId scope = index.declarations[shell.definition].inner;
  bool is_possible = !may_be_abstract(index, lookup, scope) && !gets_defaults_outside(index, scope) &&
                     is_destroyed_as_declared(index, shell.definition);
  const Declaration& definition = index.declarations[shell.definition];
  bool is_public = !spells(index.text, definition.own_text(), "class");
  std::set<std::string_view> sources;  // they must differ without the other parameters
  index.for_each_member(shell.definition, [&](DeclarationId id) {
    const Declaration& member = index.declarations[id];
    is_possible &= !lookup.may_inherit_constructors(member);
    if (member.kind == Kind::access_label) is_public = spells(index.text, member.text, "public");
    // A shell has no friends.
    is_possible &= is_public || member.name != Word::destructor;
    if (member.name == Word::destructor || member.kind == Kind::access_label) shell.others.push_back(id);
    if (member.name != Word::constructor || !may_convert(member)) return;
    is_possible &= is_public && !spells(index.text, {member.text.begin, member.name_at}, "consteval");
    shell.constructors.push_back(id);
    const Parameter first = first_parameter(index, member);
    const Range source{first.text.begin, first.name + 1 == first.text.end ? first.name : first.text.end};
    is_possible &= member.traits.templated || sources.insert(index.text.spelling(source)).second;
  });
  return is_possible ? std::optional(std::move(shell)) : std::nullopt;
}

bool stands_alone(const Index& index, Lookup& lookup, Bodies& bodies, const Declaration& member) {
  if (member.has_body() && !bodies.can_go_if_never_chosen(member)) return false;
  const Text& text = index.text;
  Position own_name = nowhere;
  if (member.name == Word::constructor) {
    // A template's later parameters may be its condition.
    const bool has_more = Syntax(index, member).parameters(member.parameters).size() > 1;
    if ((member.traits.templated && has_more) || text.has_identifier(after_parameters(member))) return false;
    own_name = first_parameter(index, member).name;
  }
  const Range part = part_in_shell(index, member);
  for (Position at = part.begin; at < part.end; ++at) {
    if (!is_identifier(text[at]) || at == own_name || at == member.name_at || text[at - 1] == Word::scope) continue;
    const Found found = lookup.unqualified(text[at], {member.context, at, true}, false);
    if (found.is_member || found.maybe_member) return false;
  }
  return true;
}

bool says_what_it_throws(const Index& index, const Declaration& function) {
  return spells(index.text, {function.text.begin, std::min(function.tail, function.text.end)},
                "noexcept throw nothrow __nothrow__");
}

bool can_be_hidden(const Index& index, SymbolId type) {
  const Symbol& symbol = index.symbols[type];
  const Scope& scope = index.scopes[symbol.scope];
  const Declaration& first = index.declarations[symbol.declarations.front()];
  return !scope.is_class && !scope.is_unnamed && first.kind <= Kind::class_declaration && !first.traits.templated &&
         !first.traits.user && !first.traits.compound && !index.is_member(first) &&
         !spells(index.text, {first.text.begin, first.name_at}, "union") &&
         (first.parent == none || index.declarations[first.parent].kind == Kind::namespace_block);
}

Range part_in_shell(const Index& index, const Declaration& member) {
  if (member.name == Word::destructor) return after_parameters(member);
  return member.name == Word::constructor ? Range{member.text.begin, first_parameter(index, member).text.end} : Range();
}

}  // namespace fatwood::slicer
