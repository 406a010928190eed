// The part of the guess about what runs without a name when objects are made, copied, converted and destroyed.
#include <algorithm>
#include <utility>

#include "slicer/guess/guess.h"

namespace fatwood::slicer {

void Guess::raise_grade(SymbolId type, Grade grade, DeclarationId by) {
  const bool rises = grade > grades_[type];
  const bool deletes_directly = devirtualises_ && grade == Grade::owned;
  if (!rises && !deletes_directly) return;
  grades_[type] = std::max(grades_[type], grade);
  for (const DeclarationId id : index_.symbols[type].declarations) {
    if (index_.declarations[id].kind != Kind::class_definition) continue;
    const Lifetime lifetime{id, type, grade, by};
    if (rises && grade >= Grade::owned) lifetimes_.push_back(lifetime);
    const Declaration& definition = index_.declarations[id];
    if (deletes_directly && destructor_of(definition) != nullptr && is_destroyed_in_line(definition))
      run_virtual_table(lifetime);
  }
}

// Null if the compiler writes it.
const Declaration* Guess::destructor_of(const Declaration& definition) const {
  const SymbolId symbol = index_.find(definition.inner, Word::destructor);
  return symbol == none ? nullptr : &index_.declarations[index_.symbols[symbol].declarations.back()];
}

bool Guess::is_destroyed_in_line(const Declaration& definition) {
  const Declaration* destructor = destructor_of(definition);
  if (destructor == nullptr) return true;
  return (destructor->has_body() || destructor->traits.initialized) &&
         (devirtualises_ || !bodies_.may_be_virtual(*destructor));
}

bool Guess::settle_lifetimes() {
  bool changed = false;
  for (const Lifetime& lifetime : std::exchange(lifetimes_, {})) {
    const bool is_class = index_.declarations[lifetime.id].kind == Kind::class_definition;
    if (is_class ? lifetime.grade < grades_[lifetime.type] : static_cast<bool>(runs_[lifetime.id])) continue;
    if (is_class ? !objects_.is_chosen(lifetime.id) : !is_implied(lifetime)) {
      lifetimes_.push_back(lifetime);
      continue;
    }
    is_class ? begin_lifetime(lifetime) : run(lifetime.id, lifetime.by);
    changed = true;
  }
  return changed;
}

void Guess::begin_lifetime(const Lifetime& lifetime) {
  const bool is_only_deleted = lifetime.grade == Grade::owned;
  if (is_only_deleted && !is_destroyed_in_line(index_.declarations[lifetime.id])) return;
  const Use use{Call{}, std::max(lifetime.grade, Grade::held), 0, lifetime.by};
  objects_.add_type_of(lifetime.id, use);
  index_.for_each_member(lifetime.id, [&](DeclarationId id) {
    const Declaration& member = index_.declarations[id];
    const bool is_field = member.kind == Kind::variable && !member.traits.is_static;
    const bool is_nested_field =
        member.kind == Kind::class_definition && (member.traits.compound || member.name == Word::end);
    if (is_field) objects_.add_type_of(id, use);
    if (is_nested_field) begin_lifetime({id, member.symbol, lifetime.grade, lifetime.by});
    if ((is_field && member.traits.initialized && lifetime.grade == Grade::made) || member.kind == Kind::unparsed) {
      run(id, lifetime.by);
    }
  });
  add_special_members(lifetime, Word::destructor);
  if (is_only_deleted) return;
  for (const Word name : {Word::constructor, Word::conversion}) add_special_members(lifetime, name);
  for_each_listed("operator= operatornew operatordelete operatornew[] operatordelete[]",
                  [&](std::string_view name) { add_special_members(lifetime, index_.text.words().find(name)); });
  if (lifetime.grade == Grade::made) run_virtual_table(lifetime);
}

void Guess::add_special_members(const Lifetime& lifetime, Word name) {
  const SymbolId symbol = index_.find(index_.declarations[lifetime.id].inner, name);
  if (symbol == none) return;
  const auto takes_own_class = [&](DeclarationId id) {
    const std::vector<Gate>& gates = gates_.of(id);
    return std::ranges::any_of(gates, [&](const Gate& gate) { return gate.type == lifetime.type; }) ||
           index_.text.has(index_.declarations[id].parameters, index_.declarations[lifetime.id].name);
  };
  // Only a library's own templates make objects from a tag, and they do it for any class that they are given.
  const auto takes_tag = [&](DeclarationId id) {
    return std::ranges::any_of(gates_.of(id), [&](const Gate& gate) {
      const Declaration& type = index_.declarations[index_.symbols[gate.type].declarations.back()];
      return type.kind == Kind::class_definition && type.parameters.empty() && !type.traits.templated &&
             index_.text.partner(type.brace) == type.brace + 1;
    });
  };
  // An out-of-line definition does not repeat `explicit` or default arguments.
  ArgumentCounts converting = 0;
  for (const DeclarationId id : index_.symbols[symbol].declarations) {
    const Declaration& member = index_.declarations[id];
    const ArgumentCounts length = counts_between(member.most_arguments, member.most_arguments);
    bool is_likely = lifetime.grade == Grade::made;
    if (name == Word::constructor) {
      const bool converts = member.least_arguments <= 1 && member.most_arguments > 0 &&
                            (!member.traits.is_explicit || takes_own_class(id) || takes_tag(id));
      if (converts && !member.is_qualified()) converting |= length;
      is_likely |= member.is_qualified() ? (converting & length) != 0 : converts;
    } else if (name == Word::destructor) {
      is_likely |= !bodies_.may_be_virtual(member);
    } else if (!is_allocation(name)) {
      is_likely = name == Word::conversion || takes_own_class(id);
    }
    if (is_likely) lifetimes_.push_back({id, lifetime.type, lifetime.grade, lifetime.by});
  }
}

bool Guess::is_implied(const Lifetime& special_member) {
  const Declaration& member = index_.declarations[special_member.id];
  const auto exists = [&](SymbolId type) { return type == special_member.type || shared_.has(type); };
  if (member.name == Word::conversion) {
    const std::optional<NamedType> target = Syntax(index_, member).named_type(member.name_at + 1);
    const SymbolId type = target ? lookup_.type_of(member, target->name, true) : none;
    return type == none || exists(type);
  }
  // One conversion cannot follow another.
  const bool is_made = special_member.grade == Grade::made;
  return gates_.admit(special_member.id, {}, is_made ? Conversion::by_constructor : Conversion::never, exists);
}

// The table goes with the first virtual function that is defined elsewhere. Without one, each maker of an object has
// it.
void Guess::run_virtual_table(const Lifetime& lifetime) {
  const Declaration& definition = index_.declarations[lifetime.id];
  bool has_key_function = false;
  index_.for_each_member(lifetime.id, [&](DeclarationId id) {
    const Declaration& member = index_.declarations[id];
    if (member.kind != Kind::function || member.has_body() || member.traits.initialized || member.traits.is_inline ||
        member.symbol == none || !member.traits.is_virtual) {
      return;
    }
    has_key_function |= !index_.declarations[index_.symbols[member.symbol].declarations.back()].is_qualified();
  });
  if (has_key_function && !definition.traits.templated && !definition.traits.user) return;
  std::vector<ScopeId> scopes = lookup_.bases_of(definition.inner);
  scopes.push_back(definition.inner);
  for (const ScopeId scope : scopes) {
    if (!tables_.insert(scope).second) continue;
    for (const SymbolId symbol : index_.scopes[scope].symbols) {
      for (const DeclarationId id : index_.symbols[symbol].declarations) {
        if (bodies_.may_be_virtual(index_.declarations[id])) run(id, lifetime.by);
      }
    }
  }
}

}  // namespace fatwood::slicer
