// What follows once a declaration is live. offers.cpp decides which become live.
#include "slicer/mark/marker.h"

#include <algorithm>
#include <future>

#include "slicer/mark/core.h"
#include "slicer/mark/instantiation_effects.h"
#include "slicer/mark/launches.h"
#include "slicer/mark/mentions.h"
#include "slicer/mark/roots.h"

namespace fatwood::slicer {
namespace {

// Each round looks at every closed gate again. Real text settles in a few dozen; the bound keeps the time linear.
constexpr int most_rounds = 200;

// A function or a variable that gives the device no code by being there. Classes stay, for they may hold some.
bool is_host_code(const Declaration& declaration) {
  const Traits& traits = declaration.traits;
  return (declaration.kind == Kind::function || declaration.kind == Kind::variable) && !traits.on_device &&
         !traits.is_kernel && !traits.instantiation && !traits.specialization;
}

// The host's view checks such an assertion of a library. One about `__CUDA_ARCH__` has only numbers left.
bool is_about_declarations(const Index& index, const Declaration& assertion) {
  return !assertion.traits.user && index.text.has_identifier(assertion.text);
}

bool may_spell_types_on_device(const Text& text, const Declaration& function) {
  const Traits& traits = function.traits;
  const Word pretty = text.words().find("__PRETTY_FUNCTION__");
  if (pretty == Word::end || !text.has(function.text, pretty)) return false;
  return has_generic_lambda(text, function.text) ||
         (traits.templated &&
          (traits.on_device || traits.is_kernel || traits.is_constexpr || has_lambda(text, function.text)));
}

bool is_in_torch(const Index& index, ScopeId id) {
  return id != global_scope && is_listed("at c10 caffe2 torch", index.text.words().spelling(index.outermost_name(id)));
}

}  // namespace

Marker::Marker(const Index& index, const Purpose& purpose)
    : index_(index),
      purpose_(purpose),
      lookup_(index),
      scanner_(index, lookup_),
      bodies_(index, lookup_, purpose.hip && purpose.device),
      gates_(index, lookup_),
      guess_(std::make_unique<Guess>(index, lookup_, scanner_, gates_, bodies_)),
      demand_(std::make_unique<Demand>(index)),
      in_core_(core_candidates(index, bodies_, purpose.own_core)),
      marks_(index.declarations.size()),
      causes_(index.declarations.size()),
      processed_(index.declarations.size()),
      named_types_(index.symbols.size()),
      reached_(index.scopes.size()),
      live_members_(index.text.words()),
      live_friends_(index.text.words()) {
  guess_->skip_host_code(purpose.device);
  if (!purpose.launches) guess_->skip_device_code();
  if (purpose.optimised) guess_->expect_devirtualising();
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    if (purpose.own_core != CoreKind::none) {
      if (in_core_[id] && is_entry_of_core(index, declaration)) add_root({id, "it is part of the core", Need::called});
      if (declaration.kind == Kind::using_directive) add_root({id, "it is a using-directive"});
    } else if (purpose.is_usual && is_users_device_code(index, declaration)) {
      guess_->leave_unread(id);
    }
  }
  for (const DeclarationId id : purpose.core) in_core_.at(id) = true;
  if (purpose.own_core == CoreKind::none) offer_roots();
  for (const SymbolId symbol : symbols_known_to_compilers(index, lookup_, purpose.cuda, purpose.hip)) {
    demand_->want_symbol(symbol, {Need::named});
    keep_whole_class(symbol, none, Need::named);
    guess_->assume_used(symbol);
  }
  for (const Directive& directive : index.text.directives({0, nowhere})) {
    if (directive.reach != Reach::unknown) continue;
    for (const Word name : directive.identifiers) demand_->want_everywhere(name, none);
  }
}

void Marker::offer_roots() {
  // Each of the three reads all of the text.
  auto effects = std::async(std::launch::async, [this] {
    Lookup own(index_);
    return instantiating_effects(index_, own);
  });
  auto operators = std::async(std::launch::async, [this] { return instantiating_operators(index_); });
  for (DeclarationId id = 0; id < index_.declarations.size(); ++id) {
    const Declaration& declaration = index_.declarations[id];
    if (!declaration.traits.on_device && body_acts_uncalled(index_, declaration)) {
      offer_root({id, "its body acts without being called", Need::called});
    }
    if (const std::string_view why = why_root(index_, lookup_, declaration); !why.empty()) {
      offer_root({id, why});
    } else if (declaration.kind == Kind::assertion && !index_.is_member(declaration)) {
      const bool is_hosts = purpose_.device && is_about_declarations(index_, declaration);
      (is_hosts ? host_assertions_ : gated_assertions_).push_back(id);
    }
  }
  for (const DeclarationId id : effects.get()) {
    offer_root({id, "it may instantiate something that acts without being used", Need::called});
    // Any template may be given such a class, and a body that only unused code calls would not be missed.
    keeps_template_bodies_ |= !purpose_.device && !index_.declarations[id].traits.templated;
  }
  for (const DeclarationId id : operators.get()) offer_root({id, "it may define an operator"});
  for (const DeclarationId id : purpose_.cuda ? library_kernel_makers(index_) : std::vector<DeclarationId>()) {
    offer_root({id, "it instantiates a kernel", Need::called});
  }
  if (purpose_.checks && !purpose_.is_usual) keep_what_may_clash();
  if (!purpose_.device || !purpose_.launches) return;
  for (const DeclarationId id : users_launchers(index_, purpose_.hip)) {
    add_root({id, "it is the user's text, and may instantiate device code"});
  }
}

void Marker::offer_root(const Root& root) {
  const Declaration& declaration = index_.declarations[root.id];
  if (index_.is_appended(declaration)) return;
  if (purpose_.is_usual && declaration.traits.user) return users_roots_.push_back(root);
  if (purpose_.device && is_host_code(declaration)) return host_roots_.push_back(root);
  add_root(root);
}

void Marker::take_users_text() {
  for (const Root& root : std::exchange(users_roots_, {})) add_root(root);
  keep_what_may_clash();
}

void Marker::add_root(const Root& root) {
  const bool has_body = index_.declarations[root.id].has_body();
  raise(root.id, has_body ? root.need : Need::named, {none, root.why});
  guess_->assume_runs(root.id);
}

// The user's declarations can be invalid for what a library has declared or instantiated, used or not.
void Marker::keep_what_may_clash() {
  const auto is_users = [&](DeclarationId id) { return index_.declarations[id].traits.user; };
  for (SymbolId id = 0; id < index_.symbols.size(); ++id) {
    const IdList& list = index_.symbols[id].declarations;
    if (const auto own = std::ranges::find_if(list, is_users); own != list.end()) {
      demand_->want_symbol(id, {Need::named, *own});
    }
  }
  // Friends have no symbol, so their definitions are paired with others by name.
  constexpr std::uint8_t by_user = 1;
  constexpr std::uint8_t as_friend = 2;
  PerWord<std::uint8_t> defined(index_.text.words());
  std::vector<DeclarationId> definitions;
  for (DeclarationId id = 0; id < index_.declarations.size(); ++id) {
    const Declaration& function = index_.declarations[id];
    const Traits& traits = function.traits;
    if (!function.has_body() || traits.templated || is_operator_name(function.name)) continue;
    if (!traits.is_friend && index_.scopes[function.context].is_class) continue;
    defined[function.name] |= (traits.user ? by_user : 0) | (traits.is_friend ? as_friend : 0);
    definitions.push_back(id);
  }
  for (const DeclarationId id : definitions) {
    if (defined[index_.declarations[id].name] == (by_user | as_friend)) {
      add_root({id, "the user may define it again", Need::called});
    }
  }
  for (const DeclarationId id : instantiating_too_early(index_)) {
    add_root({id, "it may instantiate what the user specialises", Need::called});
  }
}

void Marker::keep_host_code() {
  guess_->skip_host_code(false);
  for (const DeclarationId id : std::exchange(host_assertions_, {})) gated_assertions_.push_back(id);
  for (const Root& root : std::exchange(host_roots_, {})) add_root(root);
}

void Marker::keep_users_host_code() {
  for (const Root& root : host_roots_) {
    if (index_.declarations[root.id].traits.user) add_root(root);
  }
}

void Marker::raise(DeclarationId id, Need need, Cause cause) {
  Mark& mark = marks_[id];
  if (need <= mark.need) return;
  if (mark.need < Need::named) causes_[id] = cause;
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
    if (guess_->skips(id)) continue;
    raise(id, Need::called, {none, "the compiled code missed its body"});
    guess_->correct(id);
  }
}

void Marker::keep_all_bodies() {
  keeps_all_bodies_ = true;
  for (DeclarationId id = 0; id < marks_.size(); ++id) {
    if (marks_[id].need != Need::nothing && index_.declarations[id].has_body()) {
      processed_[id] = Need::nothing;
      pending_.push_back(id);
    }
  }
}

void Marker::run() {
  for (int round = 0;; ++round) {
    drain();
    ignores_gates_ |= round == most_rounds;
    for (const SymbolId symbol : std::exchange(gated_symbols_, {})) reconsider_symbol(symbol);
    for (const Word name : std::exchange(gated_friends_, {})) reconsider_word(name);
    for (const DeclarationId id : gated_assertions_) {
      if (can_be_chosen(id)) raise(id, Need::named, {none, "it is a static_assert"});
    }
    for (SymbolId symbol = demand_->take_symbol(); symbol != none; symbol = demand_->take_symbol()) {
      reconsider_symbol(symbol);
    }
    if (pending_.empty()) return;
  }
}

void Marker::finish() {
  guess_.reset();
  demand_.reset();
  causes_ = SparseTable<Cause>(0);
  live_members_.release();
  live_friends_.release();
}

// Breadth first, so that the recorded causes form short chains.
void Marker::drain() {
  do {
    follow_guess();
    for (const DeclarationId id : std::exchange(pending_, {})) process(id);
    for (Word name = demand_->take_word(); name != Word::end; name = demand_->take_word()) reconsider_word(name);
    for (SymbolId symbol = demand_->take_symbol(); symbol != none; symbol = demand_->take_symbol()) {
      reconsider_symbol(symbol);
    }
  } while (!pending_.empty() || !guess_->is_settled());
}

void Marker::follow_guess() {
  for (const DeclarationId id : guess_->settle()) {
    // Nothing may name the class in which such a function is defined.
    const Declaration& found = index_.declarations[id];
    if (found.traits.is_friend && found.has_body() && !found.traits.templated && !is_operator_name(found.name)) {
      raise(id, Need::named, {none, "it defines a function that may be called"});
    }
    if (processed_[id] == Need::nothing || processed_[id] == Need::called || !index_.declarations[id].has_body()) {
      continue;
    }
    processed_[id] = Need::nothing;
    pending_.push_back(id);
  }
  if (guess_->skips_device_code()) stop_guessing_for_device();
}

void Marker::reach(ScopeId first) {
  if (reached_[first]) return;
  for (std::vector<ScopeId> pending{first}; !pending.empty();) {
    const ScopeId id = pending.back();
    pending.pop_back();
    if (id == none || reached_[id]) continue;
    // pybind11's own code has no operand of torch's types.
    if (purpose_.own_core == CoreKind::pybind11 && is_in_torch(index_, id)) continue;
    reached_[id] = true;
    const Scope& scope = index_.scopes[id];
    pending.push_back(scope.parent);
    pending.insert(pending.end(), scope.nominated.begin(), scope.nominated.end());
    if (scope.is_class) continue;
    for (const SymbolId symbol : scope.symbols) {
      if (index_.symbols[symbol].is_function || index_.symbols[symbol].is_borrowed) demand_->queue(symbol);
    }
  }
}

void Marker::scan(DeclarationId id, Range range, std::span<const Position> mentions) {
  const References references = scanner_.scan(id, range);
  demand_->add(references, id, mentions);
  for (const Reference& reference : references.list) {
    if (reference.role == Reference::Role::nomination) reach(reference.target);
  }
}

void Marker::keep_surroundings(DeclarationId id) {
  const Declaration& declaration = index_.declarations[id];
  if (declaration.parent != none) raise(declaration.parent, Need::named, {id, "it holds"});
  if (declaration.is_block()) {
    for (ScopeId space = declaration.inner; space != global_scope; space = index_.scopes[space].parent) {
      raise(index_.scopes[space].declaration, Need::named, {id, "it opens the namespace of"});
    }
    return;
  }
  if (marks_[id].need < Need::named) return;
  if (declaration.kind != Kind::using_directive && declaration.kind != Kind::namespace_alias) {
    reach(declaration.context);
  }
  // Its other declarations may hold default arguments and attributes, and a friend declaration grants it access.
  const Want redeclaration{Need::named, id};
  if (declaration.symbol != none && declaration.kind != Kind::deduction_guide) {
    demand_->want_symbol(declaration.symbol, redeclaration);
  }
  if (declaration.traits.owner_in_doubt) reconsider_word(declaration.name);
  if (is_identifier(declaration.name) && declaration.kind <= Kind::function && !declaration.traits.is_friend) {
    demand_->want_friends(declaration.name, redeclaration);
  }
  if (declaration.traits.c_linkage && declaration.kind >= Kind::function && declaration.kind <= Kind::variable) {
    for (const SymbolId twin : index_.words[declaration.name].in_namespaces) {
      if (index_.declarations[index_.symbols[twin].declarations.front()].traits.c_linkage) {
        demand_->want_symbol(twin, redeclaration);
      }
    }
  }
}

void Marker::process(DeclarationId id) {
  const Declaration& declaration = index_.declarations[id];
  const Need need = marks_[id].need;
  if (std::exchange(processed_[id], need) == need) return;
  if (need == Need::mentioned && is_in_shell(declaration)) return scan(id, part_in_shell(index_, declaration));
  keep_surroundings(id);
  if (declaration.is_block()) return;
  if (declaration.kind <= Kind::enumeration && declaration.symbol != none && need >= Need::named) {
    named_types_[declaration.symbol] = true;
  }
  if (declaration.traits.instantiation && !declaration.traits.is_extern && declaration.symbol != none) {
    keep_whole_class(declaration.symbol, id, Need::called);
  }
  if (declaration.kind == Kind::function) return process_function(id);
  if (declaration.kind == Kind::class_definition) return process_class(id);
  if (need == Need::mentioned && (declaration.kind == Kind::alias || declaration.kind == Kind::using_declaration)) {
    return scan(id, declaration.text, mentions_in(index_, lookup_, declaration, true));
  }
  if (declaration.kind == Kind::unparsed && converts_to_anything(index_, declaration)) {
    conversion_ = Conversion::to_anything;
  }
  if (declaration.kind == Kind::friend_class) return scan(id, declaration.text, std::vector{declaration.name_at});
  scan(id, declaration.text);
}

bool Marker::is_asked_for(const Declaration& function) const {
  return !kept_bodies_.empty() && kept_bodies_.contains(body_key(index_, function));
}

// A library's kernel template calls whatever its arguments bring, which no guess follows well. Its instantiation is
// most of the compile, and a miss would repeat that, while a body that is never instantiated is only parsed.
void Marker::stop_guessing_for_device() {
  if (std::exchange(keeps_device_bodies_, true)) return;
  for (DeclarationId id = 0; id < marks_.size(); ++id) {
    const Declaration& function = index_.declarations[id];
    if (marks_[id].need != Need::named || !function.has_body() || !function.traits.on_device) continue;
    processed_[id] = Need::nothing;
    pending_.push_back(id);
  }
}

void Marker::process_function(DeclarationId id) {
  const Declaration& function = index_.declarations[id];
  Mark& mark = marks_[id];
  const Range head{function.text.begin, std::min(function.tail, function.text.end)};
  mark.is_virtual = bodies_.may_be_virtual(function);
  const Traits& traits = function.traits;
  if (traits.is_kernel && traits.templated && !traits.user && mark.need == Need::called) stop_guessing_for_device();
  // The table of a class calls a virtual function without its name.
  if (function.has_body() && mark.need < Need::called && (mark.need == Need::named || mark.is_virtual)) {
    // The user's host code is no root in a device's view, but what is named of it may be called by device code.
    const bool is_wanted = traits.user || (keeps_device_bodies_ && traits.on_device) ||
                           (keeps_template_bodies_ && traits.templated) ||
                           (is_asked_for(function) && !guess_->skips(id));
    if (is_wanted || bodies_.is_called_unnamed(function)) guess_->assume_runs(id);
    if (keeps_all_bodies_ || (guess_->runs(id) && (!in_core_[id] || purpose_.own_core != CoreKind::none)))
      return raise(id, Need::called, why_kept(id));
  }
  if (mark.need == Need::mentioned) return scan(id, head, mentions_in(index_, lookup_, function, mark.is_virtual));
  if (converts_to_anything(index_, function)) conversion_ = Conversion::to_anything;
  mark.has_body = function.has_body() && (mark.need == Need::called || !bodies_.can_go_on_a_guess(function));
  spells_types_ |= purpose_.device && mark.has_body && may_spell_types_on_device(index_.text, function);
  if (mark.need == Need::named && mark.has_body && !function.traits.templated) {
    // A template that is instantiated with a local type must be defined, called or not.
    const Range body{function.tail, function.text.end};
    if (has_lambda(index_.text, body) || index_.text.has(body, Word::class_)) guess_->assume_runs(id);
  }
  scan(id, mark.has_body && !(purpose_.is_usual && is_users_device_code(index_, function)) ? function.text : head);
}

void Marker::process_class(DeclarationId id) {
  const Declaration& definition = index_.declarations[id];
  if (marks_[id].need == Need::mentioned) return scan(id, {definition.text.begin, definition.tail});
  scan(id, {definition.text.begin, definition.brace});
  scan(id, {index_.text.step(definition.brace), definition.text.end});

  const bool whole = definition.traits.compound || whole_classes_.contains(id);
  const bool is_new = open_classes_.insert(id).second;
  for (const SymbolId symbol : index_.scopes[definition.inner].symbols) {
    if (is_new) live_members_[index_.symbols[symbol].name].push_back(symbol);
    if (whole) demand_->want_symbol(symbol, {Need::named, id});
    if (whole_classes_.contains(id)) keep_whole_member(symbol, id);
    demand_->queue(symbol);
  }
  index_.for_each_member(id, [&](DeclarationId member_id) {
    const Declaration& member = index_.declarations[member_id];
    const bool is_friend = member.traits.is_friend && member.name != Word::end;
    // Lambdas are numbered through their class, and symbols have those numbers.
    const bool may_hold_lambda = member.kind == Kind::variable && index_.text.has(member.parameters, Word::open_square);
    if (whole || may_hold_lambda || (!is_friend && member.symbol == none && member.kind != Kind::empty)) {
      raise(member_id, Need::named, {id, "it is a member of"});
    }
    if (!is_friend) return;
    if (is_new) live_friends_[member.name].push_back(member_id);
    reconsider_friend(member_id);
  });
}

// For a class whose members the compiler reaches without a name in the text. With Need::called it emits them all.
void Marker::keep_whole_class(SymbolId symbol, DeclarationId by, Need need) {
  for (const DeclarationId id : index_.symbols[symbol].declarations) {
    if (index_.declarations[id].kind != Kind::class_definition || whole_classes_[id] >= need) continue;
    whole_classes_[id] = need;
    demand_->want_symbol(symbol, {Need::named, by});
    if (processed_[id] < Need::named) continue;
    processed_[id] = Need::nothing;
    pending_.push_back(id);
  }
}

void Marker::keep_whole_member(SymbolId symbol, DeclarationId owner) {
  const Need need = whole_classes_[owner];
  keep_whole_class(symbol, owner, need);
  if (need != Need::called) return;
  // Even one that no call could select.
  for (const DeclarationId id : index_.symbols[symbol].declarations) {
    if (index_.declarations[id].has_body()) add_root({id, "an explicit instantiation emits it", Need::called});
  }
}

}  // namespace fatwood::slicer
