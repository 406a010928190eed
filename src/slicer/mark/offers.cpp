// Which declarations the demand makes live. marker.cpp follows up on those that are.
#include <algorithm>

#include "slicer/mark/marker.h"

namespace fatwood::slicer {
namespace {

// Operators, constructors, destructors and conversions are called without their names.
bool is_called_implicitly(Word name) {
  return is_identifier(name) ? is_operator_name(name) : name != Word::literal_operator;
}

// Only these can get a braced list without a call that spells their name.
bool takes_braces_unnamed(const Index& index, Word name) {
  return name == Word::constructor ||
         (is_operator_name(name) &&
          is_listed("operator= operator() operator[] operator+= operator-= operator*= operator/= operator%= "
                    "operator^= operator&= operator|= operator<<= operator>>=",
                    index.text.words().spelling(name)));
}

}  // namespace

void Marker::Offer::add(Need more, Cause why) {
  if (more <= need) return;
  need = more;
  cause = why;
}

void Marker::Offer::add(const Want& want, Position declared, std::string_view how) {
  add(want.need_at(declared), {want.by, want.by == none ? "the compiler knows its name" : how});
}

void Marker::reconsider_word(Word name) {
  for (const SymbolId symbol : live_members_[name]) demand_->queue(symbol);
  if (demand_->of(name).by_arguments.need != Need::nothing) {
    for (const SymbolId symbol : index_.words[name].in_namespaces) demand_->queue(symbol);
  }
  for (const DeclarationId id : live_friends_[name]) reconsider_friend(id);
}

Marker::Offer Marker::offer_for(SymbolId id) {
  const Symbol& symbol = index_.symbols[id];
  const Scope& scope = index_.scopes[symbol.scope];
  const WordDemand& word = demand_->of(symbol.name);
  Offer offer;
  if (scope.is_class && marks_[scope.declaration].need < Need::named) return offer;
  offer.add(demand_->of(id), 0, "it is named by");
  if (scope.is_class) {
    if (is_called_implicitly(symbol.name)) {
      offer.add(Need::named, {scope.declaration, "it is a special member or an operator of"});
    }
    // A definition outside the class may belong to any of a template's specialisations, so each must declare it.
    for (const DeclarationId other : symbol.declarations) {
      if (index_.declarations[other].traits.owner_in_doubt && marks_[other].need >= Need::named) {
        offer.add(Need::named, {other, "it may be defined by"});
      }
    }
    offer.add(word.as_member, index_.declarations[scope.declaration].text.begin, "a member of its name is named by");
  } else if (reached_[symbol.scope] && (symbol.is_function || symbol.is_borrowed)) {
    if (is_called_implicitly(symbol.name)) return {Need::named, {none, "it is an operator whose operands may exist"}};
    offer.add(word.by_arguments, index_.declarations[symbol.declarations.front()].text.begin,
              "argument-dependent lookup can find it from");
  }
  return offer;
}

// What a class needs of a member for its layout, its table of virtual functions and its constructors.
void Marker::add_membership(const Declaration& member, DeclarationId owner, Offer& offer) {
  const Traits& traits = member.traits;
  const Cause cause{owner, "it is part of"};
  const bool is_field = member.kind == Kind::variable && !traits.is_static && !member.is_qualified();
  if (is_field || traits.may_inherit_constructors || traits.acts_unnamed || (traits.compound && !traits.is_typedef)) {
    offer.add(Need::named, cause);
  } else if (bodies_.may_be_virtual(member)) {
    offer.add(member.has_body() && !bodies_.can_go_on_a_guess(member) ? Need::named : Need::mentioned, cause);
  }
}

void Marker::reconsider_symbol(SymbolId id) {
  const Offer common = offer_for(id);
  const Symbol& symbol = index_.symbols[id];
  const Scope& scope = index_.scopes[symbol.scope];
  if (scope.is_class ? marks_[scope.declaration].need < Need::named : common.need == Need::nothing) return;
  bool is_first_function = true;
  for (const DeclarationId declaration_id : symbol.declarations) {
    const Declaration& declaration = index_.declarations[declaration_id];
    const bool holds_place = declaration.kind == Kind::function && !declaration.is_qualified() &&
                             (std::exchange(is_first_function, false) || scope.is_class);
    if (marks_[declaration_id].need >= Need::named) continue;
    Offer offer = common;
    if (declaration.kind == Kind::function && offer.need == Need::mentioned) offer.need = Need::named;
    if (scope.is_class) add_membership(declaration, scope.declaration, offer);
    if (accept(declaration_id, offer, holds_place)) gated_symbols_.insert(id);
  }
}

// A friend declaration matters to a function or class of its name that is live, and to argument-dependent lookup.
void Marker::reconsider_friend(DeclarationId id) {
  const Declaration& declaration = index_.declarations[id];
  Offer offer;
  if (!is_identifier(declaration.name) || is_called_implicitly(declaration.name)) {
    offer.add(Need::named, {declaration.parent, "it is an operator that is a friend of"});
  }
  offer.add(demand_->of(declaration.name).as_friend, 0, "it is a friend found from");
  if (accept(id, offer, false)) gated_friends_.insert(declaration.name);
}

// Even an overload that cannot be chosen hides those further out. In a class it also decides which special members the
// compiler adds, so there each keeps its declaration; in a namespace a stand-in does for all.
void Marker::hold_place(DeclarationId id, Cause cause) {
  const Declaration& function = index_.declarations[id];
  if (index_.is_member(function)) {
    return raise(id, !function.has_body() || bodies_.can_go_if_never_chosen(function) ? Need::mentioned : Need::named,
                 cause);
  }
  marks_[id].has_stand_in = true;
  if (function.parent != none) raise(function.parent, Need::named, {id, "it holds"});
}

CallShape Marker::shape_for(const Declaration& declaration) const {
  const WordDemand& word = demand_->of(declaration.name);
  CallShape shape = word.shape;
  if (index_.scopes[declaration.context].is_class && !declaration.traits.is_friend) shape.add(word.member_shape);
  return shape;
}

bool Marker::may_have_address_taken(const Declaration& function) const {
  const CallShape shape = shape_for(function);
  if (shape.uncalled || (function.symbol != none && demand_->is_exposed(function.symbol))) return true;
  // A definition outside the class does not repeat `static`.
  return shape.selected && (function.traits.is_static || function.is_qualified());
}

// A class keeps the declarations of such members anyway.
bool Marker::open_gates(Word name) {
  const auto is_held_back = [&](SymbolId id) { return index_.symbols[id].is_function && gated_symbols_.contains(id); };
  return name != Word::end &&
         (gated_friends_.contains(name) || std::ranges::any_of(index_.words[name].in_namespaces, is_held_back)) &&
         ungated_.insert(name).second;
}

bool Marker::is_ungated(DeclarationId id) {
  const Declaration& declaration = index_.declarations[id];
  if (ignores_gates_ || ungated_.contains(declaration.name) || gates_.of(id).empty()) return true;
  const Traits& traits = declaration.traits;
  return declaration.kind == Kind::function &&
         (may_have_address_taken(declaration) || traits.c_linkage || traits.compound ||
          is_allocation(declaration.name) || bodies_.may_be_virtual(declaration) ||
          bodies_.is_called_unnamed(declaration));
}

bool Marker::can_be_chosen(DeclarationId id) {
  if (is_ungated(id)) return true;
  const Declaration& declaration = index_.declarations[id];
  CallShape shape = shape_for(declaration);
  shape.braced |= declaration.kind == Kind::function && takes_braces_unnamed(index_, declaration.name);
  return gates_.admit(id, shape, conversion_, [&](SymbolId type) -> bool { return named_types_[type]; });
}

bool Marker::is_in_shell(const Declaration& member) const {
  return member.parent != none && marks_[member.parent].is_shell && marks_[member.parent].need == Need::mentioned;
}

// More constructors join as their parameters come alive. No other conversion can precede theirs.
bool Marker::keep_shell(SymbolId type, DeclarationId by) {
  const auto [entry, is_new] = shells_.try_emplace(type);
  if (is_new) entry->second = shell_of(index_, lookup_, type);
  const std::optional<Shell>& shell = entry->second;
  if (!shell) return false;
  std::vector<DeclarationId> members = shell->others;
  std::ranges::copy_if(shell->constructors, std::back_inserter(members), [&](DeclarationId id) {
    return gates_.admit(id, {}, Conversion::never, [&](SymbolId source) -> bool { return named_types_[source]; });
  });
  std::erase_if(members, [&](DeclarationId id) { return marks_[id].need != Need::nothing; });
  const auto is_fit = [&](DeclarationId id) { return stands_alone(index_, lookup_, bodies_, index_.declarations[id]); };
  if (!std::ranges::all_of(members, is_fit)) return false;
  marks_[shell->definition].is_shell = true;
  raise(shell->definition, Need::mentioned, {by, "an operand may be converted to it for"});
  for (const DeclarationId id : members) raise(id, Need::mentioned, {shell->definition, "it is in the shell of"});
  return true;
}

bool Marker::keep_with_shells(DeclarationId id, Cause cause) {
  const Declaration& function = index_.declarations[id];
  const Traits& traits = function.traits;
  if (function.kind != Kind::function || !is_operator_name(function.name) || index_.is_member(function) ||
      function.is_qualified() || traits.on_device || traits.templated || traits.specialization) {
    return false;
  }
  if (keeps_all_bodies_ || says_what_it_throws(index_, function) || conversion_ != Conversion::by_constructor ||
      shape_for(function).braced || takes_braces_unnamed(index_, function.name) || is_ungated(id) ||
      !bodies_.can_go_on_a_guess(function)) {
    return false;
  }
  std::vector<SymbolId> dead;
  for (const Gate& gate : gates_.of(id)) {
    if (!named_types_[gate.type]) dead.push_back(gate.type);
  }
  const std::optional<NamedType> result = Syntax(index_, function).named_type(function.type.begin);
  SymbolId dead_result = result ? lookup_.type_of(function, result->name, false) : none;
  if (dead_result != none && named_types_[dead_result]) dead_result = none;
  // Only GCC's objects show if code has read the name of a type. What cudafe++ makes of a view goes to GCC.
  const bool keeps_names_unread =
      purpose_.gcc || (purpose_.cuda && purpose_.device && (purpose_.checks || !spells_types_));
  if (dead_result != none && (!keeps_names_unread || !can_be_hidden(index_, dead_result))) return false;
  if (dead.empty() || !std::ranges::all_of(dead, [&](SymbolId type) { return keep_shell(type, id); })) return false;
  raise(id, Need::mentioned, cause);
  marks_[id].dead_result = dead_result;
  return true;
}

bool Marker::accept(DeclarationId id, const Offer& offer, bool holds_place) {
  const Declaration& declaration = index_.declarations[id];
  const Traits& traits = declaration.traits;
  if (offer.need <= marks_[id].need) return false;
  if (offer.need == Need::mentioned) {
    // A forward declaration stands for a class. Its specialisations, guides and out-of-line definition can wait.
    if (traits.specialization || traits.instantiation || declaration.is_qualified() ||
        declaration.kind == Kind::deduction_guide) {
      return false;
    }
    const bool can_be_bare =
        !traits.compound && declaration.kind != Kind::variable && declaration.own_template_parameters == 0;
    const bool is_class = declaration.kind <= Kind::class_declaration && !traits.compound;
    raise(id, can_be_bare || is_class ? Need::mentioned : Need::named, offer.cause);
    return false;
  }
  if (can_be_chosen(id)) {
    if (keep_with_shells(id, offer.cause)) return true;
    raise(id, Need::named, offer.cause);
    return false;
  }
  if (holds_place) hold_place(id, offer.cause);
  return true;
}

}  // namespace fatwood::slicer
