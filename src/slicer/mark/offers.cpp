// Which declarations the demand makes live. marker.cpp follows up on those that are.
#include <algorithm>

#include "slicer/mark/marker.h"

namespace fatwood::slicer {
namespace {

// Operators, constructors, destructors and conversions are called without their names.
bool is_called_implicitly(Word name) {
  return is_identifier(name) ? is_operator_name(name) : name != Word::literal_operator;
}

bool is_allocation(const Index& index, Word name) {
  return is_operator_name(name) &&
         is_listed("operatornew operatornew[] operatordelete operatordelete[]", index.text.words().spelling(name));
}

// The most that a call can ask of a member of such a class.
Need calls_on(Need owner) { return owner == Need::held ? Need::used : owner; }

// An object that no code makes by name is still converted to, copied, compared and destroyed, but seldom called.
bool is_likely_when_held(const Index& index, const Declaration& member) {
  if (member.name != Word::constructor) return index.text.words().spelling(member.name) != "operator()";
  return member.least_arguments <= 1 && member.most_arguments > 0 && !member.traits.is_explicit;
}

}  // namespace

void Marker::Offer::add(Need more, ArgumentCounts more_counts, Cause more_kept, Cause more_used) {
  if (more > need && need < Need::named) kept = more_kept;
  if (more >= Need::held && (more > need || counts == 0)) used = more_used;
  if (more == Need::used) counts |= more_counts;
  need = std::max(need, more);
}

void Marker::Offer::add(Need more, const Want& want, std::string_view how) {
  const auto cause = [&](DeclarationId by) { return Cause{by, by == none ? "the compiler knows its name" : how}; };
  add(more, want.counts, cause(want.named_by), cause(want.used_by));
}

void Marker::reconsider_word(Word name) {
  for (const SymbolId symbol : live_members_[name]) demand_.queue(symbol);
  if (demand_.of(name).by_arguments.need != Need::nothing) {
    for (const SymbolId symbol : index_.words[name].in_namespaces) demand_.queue(symbol);
  }
  for (const DeclarationId id : live_friends_[name]) reconsider_friend(id);
}

Marker::Offer Marker::offer_for(SymbolId id) {
  const Symbol& symbol = index_.symbols[id];
  const Scope& scope = index_.scopes[symbol.scope];
  const WordDemand& word = demand_.of(symbol.name);
  Offer offer;
  if (scope.is_class && marks_[scope.declaration].need < Need::named) return offer;
  offer.add(demand_.of(id).need, demand_.of(id), "it is named by");
  if (scope.is_class) {
    const Need owner = marks_[scope.declaration].need;
    const Need as_member = word.as_member.need_at(index_.declarations[scope.declaration].text.begin);
    offer.add(std::min(as_member, calls_on(owner)), word.as_member, "a member of its name is named by");
    const Cause implicit{scope.declaration, "it is a special member or an operator of"};
    if (is_called_implicitly(symbol.name)) offer.add(Need::named, any_count, implicit, implicit);
  } else if (reached_[symbol.scope] && (symbol.is_function || symbol.is_borrowed)) {
    const Need by_arguments = word.by_arguments.need_at(index_.declarations[symbol.declarations.front()].text.begin);
    offer.add(by_arguments, word.by_arguments, "argument-dependent lookup can find it from");
    const Cause implicit{none, "it is an operator whose operands may exist"};
    if (is_called_implicitly(symbol.name)) offer.add(Need::used, any_count, implicit, implicit);
  }
  return offer;
}

// What a class needs of a member for its layout, its table of virtual functions and its constructors.
void Marker::add_membership(const Declaration& member, DeclarationId owner, Offer& offer) {
  const Need need = marks_[owner].need;
  const Traits& traits = member.traits;
  const Cause cause{owner, "it is part of"};
  if (need < Need::named) return;
  if (member.kind == Kind::variable && !traits.is_static && !member.is_qualified()) {
    offer.add(traits.indirect && !traits.initialized ? Need::named : need, any_count, cause, cause);
  } else if (traits.may_inherit_constructors || traits.acts_unnamed || (traits.compound && !traits.is_typedef)) {
    offer.add(need, any_count, cause, cause);
  } else if (bodies_.may_be_virtual(member)) {
    const bool must_have_body = member.has_body() && !bodies_.can_go_on_a_guess(member);
    const bool is_in_table = member.has_body() && emitted_tables_.contains(owner);
    offer.add(is_in_table ? Need::used : must_have_body ? Need::named : Need::mentioned, any_count, cause, cause);

    if (member.name == Word::destructor && need == Need::used) offer.add(need, any_count, cause, cause);
  }
  if (is_called_implicitly(member.name) && !(traits.is_virtual && member.name == Word::destructor)) {
    const Cause implicit{owner, "it is a special member or an operator of"};
    const bool is_likely = need == Need::used || (need == Need::held && is_likely_when_held(index_, member));
    if (is_likely) offer.add(Need::used, any_count, implicit, implicit);
  }
}

void Marker::reconsider_symbol(SymbolId id) {
  const Offer common = offer_for(id);
  const Symbol& symbol = index_.symbols[id];
  const Scope& scope = index_.scopes[symbol.scope];
  if (common.need == Need::nothing && !scope.is_class) return;
  bool is_first_function = true;
  for (const DeclarationId declaration_id : symbol.declarations) {
    const Declaration& declaration = index_.declarations[declaration_id];
    const bool holds_place = declaration.kind == Kind::function && !declaration.is_qualified() &&
                             (std::exchange(is_first_function, false) || scope.is_class);
    if (marks_[declaration_id].need == Need::used) continue;
    Offer offer = common;
    if (declaration.kind == Kind::function && offer.need == Need::mentioned) offer.need = Need::named;
    if (scope.is_class) add_membership(declaration, scope.declaration, offer);
    if (accept(declaration_id, offer, holds_place)) gated_symbols_.insert(id);
  }
}

// A friend declaration matters to a function or class of its name that is live, and to argument-dependent lookup.
void Marker::reconsider_friend(DeclarationId id) {
  const Declaration& declaration = index_.declarations[id];
  const Need owner = calls_on(marks_[declaration.parent].need);
  const Want& want = demand_.of(declaration.name).as_friend;
  Offer offer;
  offer.add(std::min(want.need, declaration.kind == Kind::function ? owner : Need::named), want,
            "it is a friend found from");
  const Cause implicit{declaration.parent, "it is an operator that is a friend of"};
  if (!is_identifier(declaration.name) || is_called_implicitly(declaration.name)) {
    offer.add(owner, any_count, implicit, implicit);
  }
  if (accept(id, offer, false)) gated_friends_.insert(declaration.name);
}

// Default arguments may stand on another declaration of the function.
bool Marker::takes(const Declaration& function, ArgumentCounts counts) const {
  if ((counts & counts_between(function.least_arguments, function.most_arguments)) != 0) return true;
  if (function.symbol == none || !function.has_body() || (counts & counts_between(0, function.most_arguments)) == 0) {
    return false;
  }
  const std::vector<DeclarationId>& overloads = index_.symbols[function.symbol].declarations;
  return std::any_of(overloads.begin(), overloads.end(), [&](DeclarationId id) {
    const Declaration& other = index_.declarations[id];
    return !other.has_body() && other.most_arguments == function.most_arguments &&
           (counts & counts_between(other.least_arguments, other.most_arguments)) != 0;
  });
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

bool Marker::accept(DeclarationId id, const Offer& offer, bool holds_place) {
  const Declaration& declaration = index_.declarations[id];
  const Traits& traits = declaration.traits;
  const bool is_function = declaration.kind == Kind::function;
  Need need = offer.need;
  if (need <= marks_[id].need) return false;
  if (need == Need::mentioned) {
    // A forward declaration stands for a class. Its specialisations, guides and out-of-line definition can wait.
    if (traits.specialization || traits.instantiation || declaration.is_qualified() ||
        declaration.kind == Kind::deduction_guide) {
      return false;
    }
    const bool can_be_bare =
        !traits.compound && declaration.kind != Kind::variable && declaration.own_template_parameters == 0;
    const bool is_class = declaration.kind <= Kind::class_declaration && !traits.compound;
    raise(id, can_be_bare || is_class ? Need::mentioned : Need::named, offer.kept);
    return false;
  }
  if (is_function && (need == Need::held || !takes(declaration, offer.counts))) need = Need::named;
  // `a * b` looks like a pointer to a.
  const bool is_value = declaration.kind == Kind::variable && (traits.is_static || !index_.is_member(declaration));
  if (is_value && need == Need::held) need = Need::used;
  const bool is_exempt =
      is_function && (bodies_.may_be_virtual(declaration) || bodies_.is_called_unnamed(declaration) ||
                      traits.c_linkage || traits.compound || is_allocation(index_, declaration.name));
  if (is_function && bodies_.is_called_unnamed(declaration)) need = Need::used;
  const Need ceiling = is_exempt ? Need::used : gates_.ceiling(id);
  if (ceiling == Need::nothing) {
    if (holds_place) hold_place(id, offer.kept);
    return true;
  }
  raise(id, Need::named, offer.kept);
  raise(id, std::min(need, ceiling), offer.used.how.empty() ? offer.kept : offer.used);
  return ceiling < need;
}

}  // namespace fatwood::slicer
