#include "slicer/mark/launches.h"

#include <algorithm>
#include <set>

#include "slicer/mark/dependents.h"

namespace fatwood::slicer {
namespace {

// CCCL's function objects are constants on the device only in a device's view, so that no host code can need them
// there.
bool is_emitted_on_demand(const Index& index, const Declaration& declaration, bool hip, bool with_constants) {
  const Traits& traits = declaration.traits;
  // Nothing is emitted for a static member that is never defined, such as the `value` of Clang's own traits.
  if (declaration.kind == Kind::variable && index.is_member(declaration) && !traits.is_inline && !traits.is_constexpr &&
      declaration.symbol != none && index.symbols[declaration.symbol].declarations.size() == 1) {
    return false;
  }
  if (hip && declaration.kind == Kind::variable && traits.on_device && (traits.user || !traits.is_constexpr))
    return true;
  const bool is_variable =
      declaration.kind == Kind::variable && traits.on_device && (!traits.is_constexpr || (with_constants && !hip));
  return (traits.is_kernel || is_variable) &&
         (traits.templated || traits.is_static || traits.is_inline || traits.is_const || traits.is_constexpr ||
          index.scopes[declaration.context].is_unnamed);
}

// Device code is in every view anyway, and the declaration of a kernel or a variable is no use of it.
Range host_text(const Declaration& declaration, bool has_body) {
  const Traits& traits = declaration.traits;
  const bool is_for_device = traits.is_kernel || (traits.on_device && !traits.on_host);
  if (is_for_device && declaration.kind == Kind::variable) return declaration.parameters;
  if (is_for_device && declaration.kind == Kind::function) {
    // The host's code fills in a kernel's default arguments.
    return traits.is_kernel && declaration.least_arguments != declaration.most_arguments ? declaration.parameters
                                                                                         : Range{};
  }
  return declaration.has_body() && !has_body ? Range{declaration.text.begin, declaration.tail} : declaration.own_text();
}

// CCCL has constants called `size`, `data` and `end`, which nearly all code spells for something else.
void add_those_named(const Index& index, const std::set<Word>& constants, std::vector<Word>& names) {
  const Text& text = index.text;
  Lookup lookup(index);
  const auto may_be_one = [&](SymbolId id) { return index.symbols[id].is_value || index.symbols[id].is_borrowed; };
  for (const Declaration& declaration : index.declarations) {
    if (!declaration.traits.user || declaration.is_block()) continue;
    const Range range = declaration.own_text();
    const bool sees_more = text.has(range, Word::namespace_) || declaration.traits.owner_in_doubt;
    for (Position at = range.begin; at < range.end; ++at) {
      if (!is_identifier(text[at]) || !constants.contains(text[at])) continue;
      if (text[at - 1] == Word::dot) continue;
      if (sees_more || text[at - 1] == Word::scope ||
          std::ranges::any_of(lookup.unqualified(text[at], {declaration.context, at, true}, false).symbols,
                              may_be_one)) {
        names.push_back(text[at]);
      }
    }
  }
}

}  // namespace

bool holds_device_code(const Text& text, Range range) {
  for (Position at = range.begin; at < range.end; ++at) {
    if (text[at] == Word::attribute && is_listed("device __device__", text.spelling(at + 3))) return true;
  }
  return false;
}

bool comes_with_its_class(const Index& index, const Declaration& function) {
  return function.traits.templated && function.traits.on_device && index.scopes[function.context].is_class &&
         (function.traits.is_virtual || index.words[function.name].is_virtual);
}

bool is_users_device_code(const Index& index, const Declaration& function) {
  const Traits& traits = function.traits;
  if (!traits.user || !function.has_body() || traits.is_constexpr || traits.deduced_type) return false;
  // A definition need not repeat all that its declaration says.
  const auto is_for_host = [&](DeclarationId id) { return index.declarations[id].traits.on_host; };
  return traits.is_kernel || (traits.on_device && function.symbol != none &&
                              std::ranges::none_of(index.symbols[function.symbol].declarations, is_for_host));
}

std::vector<DeclarationId> users_launchers(const Index& index, bool hip) {
  std::vector<Word> names;
  std::set<Word> constants;
  std::vector<DeclarationId> holders;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    if (is_emitted_on_demand(index, declaration, hip, true)) {
      const bool is_librarys_constant =
          !declaration.traits.user && declaration.kind == Kind::variable && !index.scopes[declaration.context].is_class;
      if (is_librarys_constant) constants.insert(declaration.name);
      if (!is_librarys_constant) names.push_back(declaration.name);
    }
    if (!declaration.traits.user || declaration.is_block()) continue;
    Range code = host_text(declaration, true);
    if (declaration.kind == Kind::function) code.begin = std::max(code.begin, declaration.parameters.begin);
    if (holds_device_code(index.text, code) || comes_with_its_class(index, declaration)) holders.push_back(id);
  }
  add_those_named(index, constants, names);
  return dependents_of(index, holders, names,
                       [&](DeclarationId id) {
                         const Declaration& declaration = index.declarations[id];
                         return declaration.traits.user ? host_text(declaration, true) : Range{};
                       })
      .list;
}

std::vector<DeclarationId> library_kernel_makers(const Index& index) {
  PerWord<std::uint8_t> is_kernel(index.text.words());
  bool has_any = false;
  for (const Declaration& declaration : index.declarations) {
    if (!declaration.traits.is_kernel || !declaration.traits.templated || declaration.traits.user) continue;
    is_kernel[declaration.name] = 1;
    has_any = true;
  }
  std::vector<DeclarationId> makers;
  for (DeclarationId id = 0; has_any && id < index.declarations.size(); ++id) {
    const Declaration& function = index.declarations[id];
    if (!function.has_body() || function.traits.templated || function.traits.user) continue;
    Position at = function.tail;
    while (at < function.text.end && (!is_identifier(index.text[at]) || is_kernel[index.text[at]] == 0)) ++at;
    if (at < function.text.end) makers.push_back(id);
  }
  return makers;
}

bool library_may_launch(const Index& index, const Marker& marks, const Purpose& purpose) {
  std::vector<Word> names;
  std::vector<DeclarationId> kernels;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    if (marks[id].need < Need::named || declaration.is_block()) continue;
    // It may declare a kernel, unless it is a mere `asm("...");`.
    if (declaration.kind == Kind::unparsed && index.text.has_identifier(declaration.text)) return true;
    if (!is_emitted_on_demand(index, declaration, purpose.hip, !purpose.device)) continue;
    // HIP's kernels can be static members, which a template may name before it is given their class.
    declaration.traits.is_kernel && !purpose.hip ? kernels.push_back(id) : names.push_back(declaration.name);
  }
  const Dependents found = dependents_of(
      index, {}, names,
      [&](DeclarationId id) {
        return marks[id].need < Need::named ? Range{} : host_text(index.declarations[id], marks[id].has_body);
      },
      kernels);
  const auto is_librarys = [&](DeclarationId id) { return !index.declarations[id].traits.user; };
  // A library can use a class, an operator or a lambda without spelling its name.
  const auto is_used_unnamed = [&](DeclarationId id) {
    const Declaration& declaration = index.declarations[id];
    return declaration.kind != Kind::function || index.scopes[declaration.context].is_class ||
           !is_identifier(declaration.name) || is_operator_name(declaration.name) ||
           has_generic_lambda(index.text, declaration.text);
  };
  return found.is_open || std::ranges::any_of(found.list, is_librarys) ||
         std::ranges::any_of(found.passing_on, is_used_unnamed);
}

}  // namespace fatwood::slicer
