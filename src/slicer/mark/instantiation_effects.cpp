#include "slicer/mark/instantiation_effects.h"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>

#include "slicer/cannot_slice.h"
#include "slicer/index/attributes.h"
#include "slicer/mark/dependents.h"
#include "slicer/mark/roots.h"

namespace fatwood::slicer {
namespace {

constexpr std::string_view forcing_attributes = "used retain constructor destructor";

// The standard forbids its own templates such effects, and they know no other library. That library may specialise one.
bool is_in_standard_library(const Index& index, DeclarationId id) {
  const Declaration& declaration = index.declarations[index.outermost(id)];
  return !declaration.traits.user &&
         is_standard_namespace(index.text.words().spelling(index.outermost_name(declaration.context)));
}

Range text_outside_standard_library(const Index& index, DeclarationId id) {
  const bool is_standard =
      is_in_standard_library(index, id) && !index.declarations[index.outermost(id)].traits.specialization;
  return is_standard ? Range{} : index.declarations[id].own_text();
}

// `template <class T> A b(C);` declares a variable if C is a value. A name that depends on T is one only after `::`,
// and then without `typename`.
bool is_templates_object(const Index& index, Lookup& lookup, const Declaration& declaration) {
  if (declaration.is_qualified()) return true;
  const Syntax syntax(index, declaration);
  return std::ranges::any_of(syntax.parameters(declaration.parameters), [&](const Parameter& parameter) {
    const std::optional<NamedType> type = syntax.named_type(parameter.text.begin);
    if (!type) return index.text[parameter.text.begin] <= Word::suffixed_literal;
    const Word first = index.text[parameter.text.begin];
    const bool is_dependent = index.template_parameter(declaration, first) != nullptr;
    if (index.text[type->end] == Word::open_brace || (is_dependent && !type->name.qualifier().empty())) return true;
    return std::ranges::any_of(lookup.resolve(declaration, type->name.text).symbols, [&](SymbolId id) {
      return !index.symbols[id].is_type && (index.symbols[id].is_value || index.symbols[id].is_function);
    });
  });
}

bool is_variable_with_effect(const Index& index, Lookup& lookup, const Declaration& declaration) {
  const Traits& traits = declaration.traits;
  const bool is_member = index.is_member(declaration);
  if (declaration.kind == Kind::unparsed) {
    return index.text.has(declaration.text, Word::static_) && index.text.has(declaration.text, Word::inline_);
  }
  if (is_member && traits.compound && traits.acts_unnamed && traits.is_static) return true;
  const bool is_variable = declaration.kind == Kind::variable;
  if (!is_variable && (declaration.kind != Kind::function || !traits.may_be_object)) return false;
  if (is_member ? !traits.is_static || !traits.is_inline : traits.is_extern) return false;
  if (!is_variable) return is_templates_object(index, lookup, declaration);
  // Without an initialiser of its own, `const int A<T>::b;` only gives a constant an address.
  if (traits.is_const && declaration.is_qualified() && declaration.parameters.empty() && declaration.symbol != none &&
      index.declarations[index.symbols[declaration.symbol].declarations.front()].traits.initialized) {
    return false;
  }
  return may_run_code(index, lookup, declaration);
}

// On the declaration, or on a static variable or a local class in its body.
bool has_forcing_attribute(const Index& index, const Declaration& declaration) {
  const Syntax syntax(index, declaration);
  const Range range = declaration.own_text();
  for (Position at = range.begin; at < range.end; ++at) {
    const Word word = index.text[at];
    if ((word != Word::attribute && word != Word::open_square) || !syntax.is_attribute(at)) continue;
    const Position end = syntax.after_attributes(at);
    for (const Attribute& attribute : attributes_in(index.text, {at, end})) {
      if (is_listed(forcing_attributes, attribute.name)) return true;
    }
    at = end - 1;
  }
  return false;
}

// An ordinary hidden friend takes its own class, and so is found only where that class is live.
bool is_injected_friend(const Index& index, const Declaration& declaration) {
  return declaration.traits.is_friend && declaration.traits.templated && declaration.has_body() &&
         index.is_member(declaration) && index.declarations[declaration.parent].traits.templated &&
         !index.text.has(declaration.parameters, index.declarations[declaration.parent].name);
}

// Without a body, in a namespace or as a friend.
bool is_declared_apart(const Index& index, const Declaration& function) {
  return function.kind == Kind::function && !function.has_body() && !function.traits.initialized &&
         (function.traits.is_friend || !index.scopes[function.context].is_class);
}

void refuse_forcing_pragmas(const Text& text) {
  for (const Directive& directive : text.directives({0, nowhere})) {
    const auto spells = [&](std::string_view names) {
      return std::ranges::any_of(directive.identifiers, [&](Word word) {
        return is_identifier(word) && is_listed(names, without_underscores(text.words().spelling(word)));
      });
    };
    if (directive.reach == Reach::unknown && (spells("implementation") || spells(forcing_attributes))) {
      throw CannotSlice("a pragma has unused functions emitted");
    }
  }
}

// Of the template that a specialisation is for, and the classes in its arguments, the one that is declared last. Text
// must get hold of all of them to instantiate the same. None if one is the user's own.
Word last_needed_name(const Index& index, const Declaration& specialization, const PerWord<DeclarationId>& classes) {
  const Text& text = index.text;
  Word last = specialization.name;
  DeclarationId latest = index.symbols[specialization.symbol].declarations.front();
  for (Position at = specialization.specifiers; at < std::min(specialization.tail, specialization.text.end); ++at) {
    const DeclarationId id = classes[text[at]];
    if (id == 0) continue;
    if (index.declarations[id].traits.user) return Word::end;
    if (id > latest) std::tie(last, latest) = std::pair(text[at], id);
  }
  return index.declarations[latest].traits.user ? Word::end : last;
}

}  // namespace

std::vector<DeclarationId> instantiating_effects(const Index& index, Lookup& lookup) {
  refuse_forcing_pragmas(index.text);
  PerWord<std::uint8_t> declared_apart(index.text.words());
  for (const Declaration& function : index.declarations) {
    if (is_declared_apart(index, function)) declared_apart[function.name] = 1;
  }
  std::vector<DeclarationId> seeds;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    const Traits& traits = declaration.traits;
    // Other functions and variables with such an attribute stay for their own sake.
    const bool may_hold_forced = traits.templated || (declaration.has_body() && !traits.user && !traits.acts_unnamed);
    if (!may_hold_forced || is_in_standard_library(index, id)) continue;
    const bool injects = is_injected_friend(index, declaration) && !is_operator_name(declaration.name) &&
                         declared_apart[declaration.name] != 0;
    if (injects || (traits.templated && is_variable_with_effect(index, lookup, declaration)) ||
        has_forcing_attribute(index, declaration)) {
      seeds.push_back(id);
    }
  }
  Dependents found =
      dependents_of(index, seeds, {}, [&](DeclarationId id) { return text_outside_standard_library(index, id); });
  if (found.is_open) throw CannotSlice("any code may instantiate a template that acts at start-up");
  return std::move(found.list);
}

std::vector<DeclarationId> instantiating_operators(const Index& index) {
  const Text& text = index.text;
  // Both declarations of one operator have the same classes in their parameters.
  PerWord<Operators> declared_for(text.words());
  for (const Declaration& function : index.declarations) {
    if (!is_operator_name(function.name) || !is_declared_apart(index, function)) continue;
    for (Position at = function.parameters.begin; at < function.parameters.end; ++at) {
      if (index.words[text[at]].is_class) declared_for[text[at]].set(operator_number(function.name));
    }
  }
  const auto sum = [&](const PerWord<Operators>& table, Range range) {
    Operators all;
    for (Position at = range.begin; at < range.end; ++at) all |= table[text[at]];
    return all;
  };
  PerWord<Operators> injected_by(text.words());
  PerWord<Operators> injected_whatever_the_arguments(text.words());
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& function = index.declarations[id];
    if (!is_operator_name(function.name) || !is_injected_friend(index, function) || is_in_standard_library(index, id))
      continue;
    const Word owner = index.declarations[function.parent].name;
    if (!is_identifier(owner)) continue;
    const Operators own = Operators().set(operator_number(function.name));
    injected_by[owner] |= own;
    if (!text.has(function.parameters, Word::less))
      injected_whatever_the_arguments[owner] |= own & sum(declared_for, function.parameters);
  }
  std::vector<DeclarationId> found;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    const bool instantiates = declaration.kind == Kind::class_definition || declaration.kind == Kind::variable;
    if (declaration.traits.templated || !instantiates) continue;
    const Range range = declaration.own_text();
    const Operators injected = sum(injected_by, range);
    if (injected.any() && ((injected & sum(declared_for, range)) | sum(injected_whatever_the_arguments, range)).any()) {
      found.push_back(id);
    }
  }
  return found;
}

std::vector<DeclarationId> instantiating_too_early(const Index& index) {
  // The first definition of each class's name; the user's, if there is one. 0 for none.
  PerWord<DeclarationId> classes(index.text.words());
  std::vector<DeclarationId> specializations;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    const Traits& traits = declaration.traits;
    if (traits.specialization) {
      if (traits.user && declaration.symbol != none) specializations.push_back(id);
    } else if (is_identifier(declaration.name) && !declaration.is_block() && declaration.kind <= Kind::enumeration &&
               declaration.kind != Kind::class_declaration && (classes[declaration.name] == 0 || traits.user)) {
      classes[declaration.name] = id;
    }
  }
  std::vector<Word> names;
  DeclarationId last = 0;
  for (const DeclarationId id : specializations) {
    const Word name = last_needed_name(index, index.declarations[id], classes);
    if (name == Word::end) continue;
    names.push_back(name);
    last = id;
  }
  return dependents_of(index, {}, names,
                       [&](DeclarationId id) {
                         return id < last && !is_in_standard_library(index, id) ? index.declarations[id].own_text()
                                                                                : Range{};
                       })
      .list;
}

}  // namespace fatwood::slicer
