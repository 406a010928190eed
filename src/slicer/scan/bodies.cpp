#include "slicer/scan/bodies.h"

namespace fatwood::slicer {

// A definition cannot be paired with its declaration without types, so what one overload says counts for all.
Bodies::OverloadFacts Bodies::facts_of(const Declaration& function) {
  if (function.symbol == none) return {};
  const auto [entry, added] = facts_.try_emplace(function.symbol);
  OverloadFacts& facts = entry->second;
  if (!added) return facts;
  const Symbol& symbol = index_.symbols[function.symbol];
  const bool is_member = index_.scopes[symbol.scope].is_class;
  facts.has_virtual = is_member && lookup_.may_override(symbol.scope, symbol.name);
  for (const DeclarationId id : symbol.declarations) {
    const Declaration& overload = index_.declarations[id];
    const Traits& traits = overload.traits;
    facts.has_virtual |= traits.is_virtual;
    // An explicit instantiation emits the template's body, though nothing calls it.
    facts.has_unnamed_effect |= traits.acts_unnamed || (traits.instantiation && !traits.is_extern);
    // The user's definition may be a second one, which is an error only beside the first.
    facts.needs_bodies |= traits.user && (overload.has_body() || traits.initialized);
    // cudafe++ crashes on a template that is declared inline, made a friend, and then declared again without a body.
    facts.needs_bodies |= traits.on_device && traits.is_inline && !is_member && !overload.has_body();
    // AMD's back end takes an undefined `pow(float, float)` for OpenCL's, and may replace the call with its own code.
    facts.needs_bodies |= for_amd_device_ && traits.on_device && !traits.templated && symbol.scope == global_scope &&
                          !is_operator_name(function.name);
    // A function that stays `static` must be defined. One with C linkage may be a built-in under another name.
    facts.needs_bodies |=
        traits.needs_body || traits.c_linkage || (traits.is_static && !is_member && !overload.has_body());
  }
  return facts;
}

bool Bodies::may_be_virtual(const Declaration& function) {
  if (function.kind != Kind::function || function.traits.is_static || function.traits.is_friend) return false;
  const bool is_member_template = function.own_template_parameters > 0 && !function.is_qualified();
  return !is_member_template && (facts_of(function).has_virtual || function.traits.is_virtual ||
                                 (function.traits.owner_in_doubt && index_.words[function.name].is_virtual));
}

bool Bodies::is_called_unnamed(const Declaration& function) { return facts_of(function).has_unnamed_effect; }

bool Bodies::can_go_if_never_chosen(const Declaration& function) {
  const Traits& traits = function.traits;
  const OverloadFacts facts = facts_of(function);
  // An out-of-line definition goes as a whole, and would take its default arguments with it.
  const bool adds_defaults = function.is_qualified() && index_.text.has(function.parameters, Word::assign);
  // Without its inline definition a virtual function would seem to be the one that the table is defined with.
  const bool may_be_key_function = function.is_qualified() && may_be_virtual(function);
  return !traits.user && !traits.is_friend && !traits.acts_unnamed && !traits.needs_body && !facts.needs_bodies &&
         !facts.has_unnamed_effect && !adds_defaults && !index_.scopes[function.context].is_unnamed &&
         !may_be_key_function;
}

// The value of a constant expression and a deduced type can steer overload resolution without an error.
bool Bodies::can_go_on_a_guess(const Declaration& function) {
  return !function.traits.is_constexpr && !function.traits.deduced_type && can_go_if_never_chosen(function);
}

std::string body_key(const Index& index, const Declaration& function) {
  return index.qualified_name(function) + '/' + std::to_string(function.most_arguments);
}

}  // namespace fatwood::slicer
