// What follows once a declaration is live. offers.cpp decides which become live.
#include "slicer/mark/marker.h"

#include <algorithm>

#include "slicer/mark/calls.h"
#include "slicer/mark/instantiation_effects.h"
#include "slicer/mark/mentions.h"
#include "slicer/mark/roots.h"

namespace fatwood::slicer {
namespace {

// Each round looks at every closed gate again. Real text settles in a few dozen; the bound keeps the time linear.
constexpr int most_rounds = 200;

}  // namespace

Marker::Marker(const Index& index, bool cuda)
    : index_(index),
      lookup_(index),
      demand_(index),
      scanner_(index, lookup_, demand_),
      bodies_(index, lookup_),
      types_(index.symbols.size()),
      gates_(index, lookup_, demand_, types_),
      marks_(index.declarations.size()),
      processed_(index.declarations.size()),
      reached_(index.scopes.size()),
      live_members_(index.text.words()),
      live_friends_(index.text.words()) {
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    if (const std::optional<Root> root = as_root(index, lookup_, index.declarations[id])) {
      raise(id, root->need, {none, root->why});
    } else if (index.declarations[id].kind == Kind::assertion && !index.is_member(index.declarations[id])) {
      gated_assertions_.push_back(id);
    }
  }
  for (const DeclarationId id : instantiating_effects(index, lookup_)) {
    raise(id, Need::used, {none, "it may instantiate a variable whose initialiser runs code"});
  }
  for (const SymbolId symbol : symbols_known_to_compilers(index, lookup_, cuda)) {
    demand_.want_symbol(symbol, {});
    use_whole_class(symbol, none);
  }
  for (const Directive& directive : index.text.directives({0, nowhere})) {
    if (directive.reach != Reach::unknown) continue;
    for (const Word name : directive.identifiers) scanner_.want_everywhere(name, {.need = Need::used});
  }
}

void Marker::raise(DeclarationId id, Need need, Cause cause) {
  Mark& mark = marks_[id];
  if (need <= mark.need) return;
  if (mark.need < Need::named) mark.kept = cause;
  if (need >= Need::held) mark.used = cause;
  mark.need = need;
  pending_.push_back(id);
  raised_.push_back(id);
}

void Marker::restore_bodies(std::span<const std::string> keys) {
  keep_bodies(keys);
  const std::unordered_set<std::string_view> missed(keys.begin(), keys.end());
  for (DeclarationId id = 0; id < marks_.size(); ++id) {
    const Declaration& function = index_.declarations[id];
    if (!function.has_body() || marks_[id].has_body || !missed.contains(body_key(index_, function))) continue;
    const Cause cause{none, "the compiled code missed its body"};
    raise(id, Need::used, cause);
    // The guess overlooked an object of its class, so other members would be missed next.
    const Scope& scope = index_.scopes[function.context];
    if (scope.is_class) raise(scope.declaration, Need::used, cause);
  }
}

void Marker::keep_all_bodies() {
  keeps_all_bodies_ = true;
  for (DeclarationId id = 0; id < marks_.size(); ++id) {
    if (processed_[id] == Need::named && index_.declarations[id].has_body()) pending_.push_back(id);
  }
}

bool Marker::is_asked_for(const Declaration& function) const {
  return function.has_body() &&
         (keeps_all_bodies_ || (!kept_bodies_.empty() && kept_bodies_.contains(body_key(index_, function))));
}

void Marker::run() {
  for (int round = 0;; ++round) {
    drain();
    if (round == most_rounds) gates_.open_all();
    for (const SymbolId symbol : std::exchange(gated_symbols_, {})) reconsider_symbol(symbol);
    for (const Word name : std::exchange(gated_friends_, {})) reconsider_word(name);
    for (const DeclarationId id : gated_assertions_) {
      if (gates_.ceiling(id) != Need::nothing) raise(id, Need::named, {none, "it is a static_assert"});
    }
    for (SymbolId symbol = demand_.take_symbol(); symbol != none; symbol = demand_.take_symbol())
      reconsider_symbol(symbol);
    if (pending_.empty()) return;
  }
}

// Breadth first, so that the recorded causes form short chains.
void Marker::drain() {
  do {
    for (const DeclarationId id : std::exchange(pending_, {})) process(id);
    for (const ScopeId space : scanner_.take_nominated()) reach(space);
    for (Word name = demand_.take_word(); name != Word::end; name = demand_.take_word()) reconsider_word(name);
    for (SymbolId symbol = demand_.take_symbol(); symbol != none; symbol = demand_.take_symbol())
      reconsider_symbol(symbol);
  } while (!pending_.empty());
}

void Marker::reach(ScopeId first) {
  if (reached_[first]) return;
  for (std::vector<ScopeId> pending{first}; !pending.empty();) {
    const ScopeId id = pending.back();
    pending.pop_back();
    if (id == none || reached_[id]) continue;
    reached_[id] = true;
    const Scope& scope = index_.scopes[id];
    pending.push_back(scope.parent);
    pending.insert(pending.end(), scope.nominated.begin(), scope.nominated.end());
    if (scope.is_class) continue;
    for (const SymbolId symbol : scope.symbols) {
      if (index_.symbols[symbol].is_function || index_.symbols[symbol].is_borrowed) demand_.queue(symbol);
    }
  }
}

void Marker::keep_surroundings(DeclarationId id) {
  const Declaration& declaration = index_.declarations[id];
  const Need need = marks_[id].need;
  if (declaration.parent != none) raise(declaration.parent, Need::named, {id, "it holds"});
  if (declaration.is_block()) {
    for (ScopeId space = declaration.inner; space != global_scope; space = index_.scopes[space].parent) {
      raise(index_.scopes[space].declaration, Need::named, {id, "it opens the namespace of"});
    }
    return;
  }
  if (need < Need::named) return;
  if (declaration.kind != Kind::using_directive && declaration.kind != Kind::namespace_alias)
    reach(declaration.context);
  // Its other declarations may hold default arguments and attributes, and a friend declaration grants it access.
  const Use redeclaration{Need::named, 0, nowhere, id};
  if (declaration.symbol != none && declaration.kind != Kind::deduction_guide) {
    demand_.want_symbol(declaration.symbol, redeclaration);
  }
  if (is_identifier(declaration.name) && declaration.kind <= Kind::function && !declaration.traits.is_friend) {
    demand_.want_friends(declaration.name, redeclaration);
  }
  if (declaration.traits.c_linkage && declaration.kind >= Kind::function && declaration.kind <= Kind::variable) {
    for (const SymbolId twin : index_.words[declaration.name].in_namespaces) {
      if (index_.declarations[index_.symbols[twin].declarations.front()].traits.c_linkage) {
        demand_.want_symbol(twin, {need, any_count, nowhere, id});
      }
    }
  }
}

void Marker::process(DeclarationId id) {
  const Declaration& declaration = index_.declarations[id];
  if (marks_[id].need == Need::named && is_asked_for(declaration)) {
    raise(id, Need::used, {none, "an earlier build missed its body"});
  }
  const Need need = marks_[id].need;
  if (std::exchange(processed_[id], need) == need) return;
  keep_surroundings(id);
  if (declaration.is_block()) return;
  if (declaration.kind <= Kind::enumeration && declaration.symbol != none) {
    types_[declaration.symbol] = std::max(types_[declaration.symbol], need);
  }
  if (declaration.traits.instantiation && !declaration.traits.is_extern && declaration.symbol != none) {
    demand_.want_symbol(declaration.symbol, {Need::used, any_count, nowhere, id});
    use_whole_class(declaration.symbol, id);
  }
  if (declaration.kind == Kind::function) return process_function(id);
  if (declaration.kind == Kind::class_definition) return process_class(id);
  const bool passes_mention = declaration.kind == Kind::alias || declaration.kind == Kind::using_declaration;
  if (need == Need::mentioned && passes_mention) {
    return scanner_.scan(id, declaration.text, Need::named, mentions_in(index_, lookup_, declaration, true));
  }
  if (declaration.kind == Kind::friend_class) {
    return scanner_.scan(id, declaration.text, Need::named, std::vector{declaration.name_at});
  }
  scanner_.scan(id, declaration.text, std::max(need, Need::named));
}

void Marker::process_function(DeclarationId id) {
  const Declaration& function = index_.declarations[id];
  Mark& mark = marks_[id];
  const Range head{function.text.begin, std::min(function.tail, function.text.end)};
  mark.is_virtual = bodies_.may_be_virtual(function);
  if (mark.need == Need::mentioned) {
    return scanner_.scan(id, head, Need::named, mentions_in(index_, lookup_, function, mark.is_virtual));
  }
  if (mark.need == Need::held) return raise(id, Need::used, mark.used);
  if (converts_to_anything(index_, function)) gates_.open_all();
  mark.has_body = function.has_body() && (mark.need == Need::used || !bodies_.can_go_on_a_guess(function));
  if (mark.need == Need::named && mark.has_body && !function.traits.templated) {
    // A template that is instantiated with a local type must be defined, called or not.
    const Range body{function.tail, function.text.end};
    if (has_lambda(index_.text, body) || index_.text.has(body, Word::class_)) {
      return raise(id, Need::used, {none, "its body must stay, and has local types"});
    }
  }
  if (mark.need == Need::named) return scanner_.scan(id, mark.has_body ? function.text : head, Need::named);
  // A signature only handles objects, unless they are written as `{...}` or by a default argument.
  const Text& text = index_.text;
  const bool makes_arguments = demand_.of(function.name).shape.braced || function.traits.may_be_object;
  const bool makes_result = mark.has_body && has_braced_return(text, {function.tail, function.text.end});
  if (makes_arguments || makes_result || function.traits.user) {
    scanner_.scan(id, head, Need::used);
  } else {
    scanner_.scan_signature(id, head);
  }
  if (mark.has_body) scanner_.scan(id, {function.tail, function.text.end}, Need::used);
}

void Marker::process_class(DeclarationId id) {
  const Declaration& definition = index_.declarations[id];
  const Need need = marks_[id].need;
  if (need == Need::mentioned) return scanner_.scan(id, {definition.text.begin, definition.tail}, Need::named);
  scanner_.scan(id, {definition.text.begin, definition.brace}, need);
  scanner_.scan(id, {index_.text.step(definition.brace), definition.text.end}, need);
  open_class(id);
  if (need == Need::used) note_virtual_table(id);
}

// The table goes with the first virtual function that is defined elsewhere. Without one, each user of the class has it.
void Marker::note_virtual_table(DeclarationId id) {
  const Declaration& definition = index_.declarations[id];
  bool has_key_function = false;
  index_.for_each_member(id, [&](DeclarationId member_id) {
    const Declaration& member = index_.declarations[member_id];
    if (!member.traits.is_virtual || member.has_body() || member.traits.initialized || member.traits.is_inline ||
        member.symbol == none)
      return;
    const std::vector<DeclarationId>& overloads = index_.symbols[member.symbol].declarations;
    has_key_function |= !index_.declarations[overloads.back()].is_qualified();
  });
  if (has_key_function && !definition.traits.templated && !definition.traits.user) return;
  std::vector<ScopeId> scopes = lookup_.bases_of(definition.inner);
  scopes.push_back(definition.inner);
  for (const ScopeId scope : scopes) {
    if (!emitted_tables_.insert(index_.scopes[scope].declaration).second) continue;
    for (const SymbolId symbol : index_.scopes[scope].symbols) demand_.queue(symbol);
  }
}

void Marker::open_class(DeclarationId id) {
  const Declaration& definition = index_.declarations[id];
  const Need need = marks_[id].need;
  const bool whole = definition.traits.compound || whole_classes_.contains(id);
  const bool is_new = open_classes_.insert(id).second;
  for (const SymbolId symbol : index_.scopes[definition.inner].symbols) {
    if (is_new) live_members_[index_.symbols[symbol].name].push_back(symbol);
    if (whole) demand_.want_symbol(symbol, {need, any_count, nowhere, id});
    if (whole_classes_.contains(id)) use_whole_class(symbol, id);
    demand_.queue(symbol);
  }
  index_.for_each_member(id, [&](DeclarationId member_id) {
    const Declaration& member = index_.declarations[member_id];
    if (whole) raise(member_id, need, {id, "it is a member of"});
    if (member.traits.is_friend && member.name != Word::end) {
      if (is_new) live_friends_[member.name].push_back(member_id);
      reconsider_friend(member_id);
    } else if (member.symbol == none && member.kind != Kind::empty) {
      const bool has_code = member.kind != Kind::assertion && !member.traits.is_friend;
      raise(member_id, has_code ? need : Need::named, {id, "it is a member of"});
    }
  });
}

// For a class whose members the compiler reaches without a name in the text.
void Marker::use_whole_class(SymbolId symbol, DeclarationId by) {
  for (const DeclarationId id : index_.symbols[symbol].declarations) {
    if (index_.declarations[id].kind != Kind::class_definition || !whole_classes_.insert(id).second) continue;
    demand_.want_symbol(symbol, {by == none ? Need::named : marks_[by].need, any_count, nowhere, by});
    if (processed_[id] < Need::named) continue;
    processed_[id] = Need::nothing;
    pending_.push_back(id);
  }
}

}  // namespace fatwood::slicer
