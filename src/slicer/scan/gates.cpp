#include "slicer/scan/gates.h"

#include <algorithm>

namespace fatwood::slicer {
namespace {

constexpr int deepest_argument = 8;

// `enable_if_t<std::is_integral<T>::value, ...>` among the template's parameters.
bool is_limited_to_numbers(const Index& index, const Declaration& function, Word parameter) {
  const Text& text = index.text;
  for (Position at = function.text.begin; at < function.specifiers; ++at) {
    if (!is_identifier(text[at]) || !is_listed("enable_if enable_if_t", text.spelling(at))) continue;
    const bool asks_std = text[at + 1] == Word::less && text[at + 2] == Word::std_ && text[at + 3] == Word::scope;
    if (!asks_std || !is_listed("is_integral is_floating_point is_arithmetic", text.spelling(at + 4))) continue;
    const bool is_whole_condition = text[at + 10] == Word::comma || text[at + 10] == Word::greater;
    if (text[at + 6] == parameter && text[at + 7] == Word::greater && is_whole_condition) return true;
  }
  return false;
}

// The class of `template <class T, class U> using Alias = Class<T, U>`, which can be deduced from as the class can.
SymbolId behind_alias_template(const Index& index, Lookup& lookup, const Declaration& user, const Name& name) {
  const Found found = lookup.resolve(user, name.text);
  if (found.maybe_member || found.symbols.size() != 1) return none;
  const Declaration& alias = index.declarations[index.symbols[found.symbols[0]].declarations.front()];
  if (alias.kind != Kind::alias || alias.own_template_parameters == 0 || index.is_member(alias)) return none;
  const Syntax syntax(index, alias);
  const std::optional<NamedType> target = syntax.named_type(alias.type.begin);
  if (!target || target->name.text.end != alias.type.end || target->end != alias.type.end) return none;
  const auto is_passed_on = [&](Range argument, const TemplateParameter& parameter) {
    return argument.end == argument.begin + 1 && index.text[argument.begin] == parameter.name;
  };
  return std::ranges::equal(syntax.split_list(target->name.arguments), index.parameters_of(alias), is_passed_on)
             ? lookup.type_of(alias, target->name, false)
             : none;
}

}  // namespace

bool may_convert(const Declaration& constructor) {
  return !constructor.traits.is_explicit && constructor.least_arguments <= 1 && constructor.most_arguments > 0;
}

bool converts_to_anything(const Index& index, const Declaration& function) {
  if (function.kind == Kind::unparsed) return index.text.has(function.text, Word::operator_);
  // An out-of-line definition repeats its declaration, and its header may be that of the class.
  if (function.name != Word::conversion || function.own_template_parameters == 0 || function.traits.is_explicit ||
      function.is_qualified()) {
    return false;
  }
  const std::optional<NamedType> target = Syntax(index, function).named_type(function.name_at + 1);
  if (!target || target->is_pointer || is_limited_to_numbers(index, function, target->name.word)) return false;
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
    gates.push_back({.type = symbol});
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
  if (gate.type == none) gate.type = behind_alias_template(index_, lookup_, function, type->name);
  if (gate.type == none) return;
  // An alias may hold a `const` of its own.
  const bool is_direct = lookup_.type_of(function, type->name, false) != none;
  gate.sort = is_direct && type->is_lvalue_reference && !type->is_const ? Gate::Sort::lvalue : Gate::Sort::value;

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
    if (type != none) gates.push_back({.type = type});
  }
}

const std::vector<Gate>& Gates::of(DeclarationId id) {
  if (const std::vector<Gate>* known = gates_.find(id)) return *known;
  std::vector<Gate>& gates = gates_[id];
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
void Gates::add_source(const Declaration& constructor, SymbolId type, Sources& sources) {
  if (!may_convert(constructor)) return;
  const Syntax syntax(index_, constructor);
  const Parameter first = syntax.parameters(constructor.parameters).front();
  const std::optional<NamedType> source = syntax.named_type(first.text.begin);
  const bool plain = source && !source->is_pointer && !first.is_pack &&
                     source->end + (source->end == first.name ? 1 : 0) == first.text.end;
  const SymbolId symbol = plain ? lookup_.type_of(constructor, source->name, true) : none;
  sources.anything |= symbol == none;
  if (symbol != none && symbol != type) sources.types.push_back(symbol);
}

const Gates::Sources& Gates::sources_of(SymbolId type) {
  const auto [entry, added] = sources_.try_emplace(type);
  Sources& sources = entry->second;
  if (!added) return sources;
  for (const DeclarationId id : index_.symbols[type].declarations) {
    const Declaration& definition = index_.declarations[id];
    if (definition.kind != Kind::class_definition) continue;
    sources.anything |= index_.scopes[definition.inner].has_unparsed;
    index_.for_each_member(id, [&](DeclarationId member) {
      sources.anything |= lookup_.may_inherit_constructors(index_.declarations[member]);
    });
    const SymbolId constructors = index_.find(definition.inner, Word::constructor);
    if (constructors == none) continue;
    for (const DeclarationId member : index_.symbols[constructors].declarations) {
      const Declaration& constructor = index_.declarations[member];
      // An out-of-line definition does not repeat `explicit`, and matters only if it adds default arguments.
      const bool repeats = constructor.is_qualified() && constructor.least_arguments == constructor.most_arguments;
      if (!repeats) add_source(constructor, type, sources);
    }
  }
  return sources;
}

}  // namespace fatwood::slicer
