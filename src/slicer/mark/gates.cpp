#include "slicer/mark/gates.h"

#include <algorithm>

namespace fatwood::slicer {
namespace {

constexpr int deepest_argument = 8;

// Only these operators, and constructors, can get a braced list without a call that spells their name.
bool takes_braces_unnamed(const Index& index, Word name) {
  return name == Word::constructor ||
         is_listed(
             "operator= operator() operator[] operator+= operator-= operator*= operator/= operator%= operator^= "
             "operator&= operator|= operator<<= operator>>= operatornew operatornew[]",
             index.text.words().spelling(name));
}

}  // namespace

bool converts_to_anything(const Index& index, const Declaration& function) {
  if (function.name != Word::conversion || function.own_template_parameters == 0 || function.traits.is_explicit) {
    return false;
  }
  const std::optional<NamedType> target = Syntax(index, function).named_type(function.name_at + 1);
  if (!target || target->is_pointer) return false;
  const std::span<const TemplateParameter> own = index.parameters_of(function).last(function.own_template_parameters);
  // An alias template may stand for its argument.
  return index.words[target->name.word].is_computed ||
         std::any_of(own.begin(), own.end(), [&](const TemplateParameter& p) { return p.name == target->name.word; });
}

// A specialisation matches only arguments that contain each class that its own arguments name directly. An alias
// template may discard its arguments, so the search stops there.
void Gates::add_argument_gates(const Declaration& declaration, Range arguments, std::vector<Gate>& gates, int depth) {
  const Syntax syntax(index_, declaration);
  for (const Range argument : syntax.split_list(arguments)) {
    const std::optional<NamedType> type = syntax.named_type(argument.begin);
    if (!type || type->end != argument.end) continue;
    const SymbolId symbol = lookup_.type_of(declaration, type->name, true);
    if (symbol == none) continue;
    gates.push_back({.type = symbol, .exact = true});
    if (depth < deepest_argument) add_argument_gates(declaration, type->name.arguments, gates, depth + 1);
  }
}

// A pointer is no gate, since a null pointer converts to it, and neither is a parameter that can be left out.
void Gates::add_parameter_gate(const Declaration& function, const Parameter& parameter, std::vector<Gate>& gates) {
  const Syntax syntax(index_, function);
  const std::optional<NamedType> type = syntax.named_type(parameter.text.begin);
  if (!type || type->is_pointer || parameter.has_default || parameter.is_pack) return;
  if (syntax.after_attributes(type->end + (type->end == parameter.name ? 1 : 0)) != parameter.text.end) return;
  Gate gate{.type = lookup_.type_of(function, type->name, true)};
  if (gate.type == none) return;
  // An alias may hold a `const` of its own.
  const bool is_direct = lookup_.type_of(function, type->name, false) != none;
  gate.exact = is_direct && type->is_lvalue_reference && !type->is_const;

  // Deduction makes no conversion, so `Box<T>` matches only a Box or a class derived from it.
  const std::span<const TemplateParameter> own = index_.parameters_of(function).last(function.own_template_parameters);
  const Text& text = index_.text;
  for (const Range argument :
       function.is_qualified() ? std::vector<Range>{} : syntax.split_list(type->name.arguments)) {
    const bool bare = argument.end == argument.begin + 1 ||
                      (argument.end == argument.begin + 2 && text[argument.begin + 1] == Word::ellipsis);
    const auto match = std::find_if(own.begin(), own.end(),
                                    [&](const TemplateParameter& p) { return p.name == text[argument.begin]; });
    if (!bare || match == own.end()) continue;
    gate.deduces = static_cast<std::uint8_t>(std::min<std::ptrdiff_t>(match - own.begin() + 1, any_number));
    gate.deduces_alone = !match->has_default && argument.end == argument.begin + 1 &&
                         !text.has({function.parameters.begin, parameter.text.begin}, match->name) &&
                         !text.has({parameter.text.end, function.parameters.end}, match->name);
  }
  gates.push_back(gate);
}

// An assertion about a class that the program does not contain protects nothing in it.
void Gates::add_assertion_gates(const Declaration& assertion, std::vector<Gate>& gates) {
  const Syntax syntax(index_, assertion);
  const Text& text = index_.text;
  for (Position at = assertion.text.begin; at < assertion.text.end; ++at) {
    if (!is_identifier(text[at]) || text[at - 1] == Word::scope || text[at - 1] == Word::dot ||
        text[at - 1] == Word::arrow)
      continue;
    const std::optional<Name> name = syntax.name(at, true);
    const SymbolId type = name && !name->has_arguments ? lookup_.type_of(assertion, *name, false) : none;
    if (type != none) gates.push_back({.type = type, .exact = true});
  }
}

const std::vector<Gates::Gate>& Gates::gates_of(DeclarationId id) {
  const auto [entry, added] = gates_.try_emplace(id);
  std::vector<Gate>& gates = entry->second;
  if (!added) return gates;
  const Declaration& declaration = index_.declarations[id];
  const Syntax syntax(index_, declaration);
  if (declaration.kind == Kind::assertion) add_assertion_gates(declaration, gates);
  if (!declaration.traits.is_friend) add_argument_gates(declaration, declaration.arguments, gates, 0);
  for (Position at = declaration.qualifier.begin; at < declaration.qualifier.end; ++at) {
    if (index_.text[at] != Word::less) continue;
    const Position end = syntax.after_arguments(at);
    if (end == nowhere) break;
    add_argument_gates(declaration, {at + 1, end - 1}, gates, 0);
    at = end - 1;
  }
  if (declaration.kind == Kind::function && !declaration.traits.may_be_object) {
    for (const Parameter& parameter : syntax.parameters(declaration.parameters)) {
      add_parameter_gate(declaration, parameter, gates);
    }
  }
  return gates;
}

// One conversion cannot follow another, so a constructor that takes a class needs an argument of that very class.
void Gates::add_conversion(const Declaration& constructor, SymbolId type, Conversions& conversions) {
  if (constructor.traits.is_explicit || constructor.least_arguments > 1 || constructor.most_arguments == 0) return;
  const Syntax syntax(index_, constructor);
  const Parameter first = syntax.parameters(constructor.parameters).front();
  const std::optional<NamedType> source = syntax.named_type(first.text.begin);
  const bool plain = source && !source->is_pointer && !first.is_pack &&
                     source->end + (source->end == first.name ? 1 : 0) == first.text.end;
  const SymbolId symbol = plain ? lookup_.type_of(constructor, source->name, true) : none;
  conversions.from_anything |= symbol == none;
  if (symbol != none && symbol != type) conversions.from.push_back(symbol);
}

const Gates::Conversions& Gates::conversions_to(SymbolId type) {
  const auto [entry, added] = conversions_.try_emplace(type);
  Conversions& conversions = entry->second;
  if (!added) return conversions;
  for (const DeclarationId id : index_.symbols[type].declarations) {
    const Declaration& definition = index_.declarations[id];
    if (definition.kind != Kind::class_definition) continue;
    conversions.from_anything |= index_.scopes[definition.inner].has_unparsed;
    index_.for_each_member(id, [&](DeclarationId member) {
      conversions.from_anything |= index_.declarations[member].traits.may_inherit_constructors;
    });
    const SymbolId constructors = index_.find(definition.inner, Word::constructor);
    if (constructors == none) continue;
    for (const DeclarationId member : index_.symbols[constructors].declarations) {
      const Declaration& constructor = index_.declarations[member];
      // An out-of-line definition does not repeat `explicit`, and matters only if it adds default arguments.
      const bool repeats = constructor.is_qualified() && constructor.least_arguments == constructor.most_arguments;
      if (!repeats) add_conversion(constructor, type, conversions);
    }
  }
  return conversions;
}

bool Gates::admits_conversion(const Gate& gate, const CallShape& shape, Need of_source) {
  if (gate.exact) return false;
  if (gate.deduces > shape.template_arguments && (gate.deduces_alone || !shape.braced)) return false;
  if (shape.braced) return true;
  const Conversions& conversions = conversions_to(gate.type);
  return conversions.from_anything || std::any_of(conversions.from.begin(), conversions.from.end(),
                                                  [&](SymbolId source) { return types_[source] >= of_source; });
}

bool Gates::is_target_held(const Declaration& conversion) {
  const std::optional<NamedType> target = Syntax(index_, conversion).named_type(conversion.name_at + 1);
  const SymbolId type = target ? lookup_.type_of(conversion, target->name, true) : none;
  return type == none || types_[type] >= Need::held;
}

Need Gates::ceiling(DeclarationId id) {
  const Declaration& declaration = index_.declarations[id];
  const bool is_function = declaration.kind == Kind::function;
  const bool may_have_gates = is_function || declaration.kind == Kind::assertion || !declaration.arguments.empty() ||
                              declaration.is_qualified();
  if (all_open_ || !may_have_gates) return Need::used;
  const CallShape seen_shape = demand_.of(declaration.name).shape;
  CallShape shape = seen_shape;
  const bool is_exposed = shape.uncalled || (declaration.symbol != none && demand_.is_exposed(declaration.symbol));
  if (is_function && is_exposed) return Need::used;
  const bool is_operator = index_.text[declaration.name_at] == Word::operator_;
  shape.braced |=
      (is_operator || declaration.name == Word::constructor) && takes_braces_unnamed(index_, declaration.name);

  const std::vector<Gate>& gates = gates_of(id);
  // The guess for operators, whose names are everywhere: `tensor + 1` converts an operand, `stream << 1` does not.
  const std::string_view spelling = index_.text.words().spelling(declaration.name);
  const Scope& scope = index_.scopes[declaration.context];
  const bool is_member = scope.is_class && !declaration.traits.is_friend;
  const SymbolId owner = is_member ? index_.declarations[scope.declaration].symbol : none;
  // A class that is never made by name is made by a conversion, and one conversion cannot follow another.
  const bool only_converts = declaration.name == Word::constructor && owner != none && types_[owner] < Need::used;
  const bool conversion_is_likely =
      (!is_operator && !only_converts) || (is_operator && is_member) ||
      (is_operator &&
       (spelling != "operator<<" && spelling != "operator>>" &&
        std::any_of(gates.begin(), gates.end(), [&](const Gate& gate) { return types_[gate.type] >= Need::held; })));
  Need result = declaration.name == Word::conversion && !is_target_held(declaration) ? Need::named : Need::used;
  for (const Gate& gate : gates) {
    const Need reached = types_[gate.type];
    if (reached >= Need::held) continue;
    if (reached < Need::named && !admits_conversion(gate, shape, Need::named)) return Need::nothing;
    if (!conversion_is_likely || !admits_conversion(gate, seen_shape, Need::held)) result = Need::named;
  }
  return result;
}

}  // namespace fatwood::slicer
