#include "slicer/kernels/definitions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "slicer/cannot_slice.h"
#include "slicer/emit/writer.h"
#include "slicer/scan/calls.h"

namespace fatwood::slicer {
namespace {

// Stands for a kernel's braces while the text is written. It is as wide as they are.
constexpr char brace_mark = '\1';

// From `static` to the end of its declarator.
bool is_mutable_static(const Text& text, Position at) {
  Position begin = at;
  while (text[begin - 1] != Word::semicolon && text[begin - 1] != Word::open_brace &&
         text[begin - 1] != Word::close_brace) {
    --begin;
  }
  bool is_const = false;
  for (at = begin;
       text[at] != Word::semicolon && text[at] != Word::assign && text[at] != Word::open_brace && text[at] != Word::end;
       ++at) {
    // A local class may have static functions.
    const bool is_function =
        text[at] == Word::close_paren &&
        (text[at + 1] == Word::open_brace || text[at + 1] == Word::noexcept_ || text[at + 1] == Word::arrow) &&
        is_identifier(text[text.partner(at) - 1]);
    if (is_function || text[at] == Word::constexpr_ ||
        (text[at] == Word::attribute && text.spelling(at + 3) == "shared"))
      return false;
    is_const = (is_const || text[at] == Word::const_) && text[at] != Word::star;
  }
  return !is_const;
}

// Errs towards yes.
bool redeclares_a_parameter(const Text& text, const Declaration& kernel) {
  std::set<Word> names;
  for (Position at = kernel.parameters.begin; at < kernel.parameters.end; ++at) {
    const Word next = text[at + 1];
    const bool ends = next == Word::comma || next == Word::close_paren || next == Word::assign || is_opener(next);
    if (ends && is_identifier(text[at])) names.insert(text[at]);
  }
  bool in_initialiser = false;
  int angles = 0;
  for (Position at = kernel.tail + 1; at < kernel.text.end - 1; at = text.step(at)) {
    const Word word = text[at];
    const Word before = text[at - 1];
    angles = word == Word::semicolon ? 0 : angles + (word == Word::less ? 1 : word == Word::greater ? -1 : 0);
    if (word == Word::semicolon || (word == Word::comma && angles <= 0)) in_initialiser = false;
    in_initialiser |= word == Word::assign || word == Word::other_operator;
    if (in_initialiser) continue;
    Position type = at - 1;
    while (names.contains(word) && (is_pointer_operator(text[type]) || is_cv(text[type]))) --type;
    const Word last = text[type];
    const bool follows_type = is_identifier(last) || is_type_keyword(last) || last == Word::greater ||
                              last == Word::class_ || last == Word::using_ || last == Word::comma;
    if (follows_type && angles <= 0 && names.contains(word)) return true;
    const bool binds = word == Word::open_square && (before == Word::auto_ || before == Word::ampersand);
    const auto is_bound = [&](Word name) { return text.has({at, text.partner(at)}, name); };
    if (binds && std::ranges::any_of(names, is_bound)) return true;
  }
  return false;
}

std::string way_back_to(const Text& text, Position position, std::uint32_t further) {
  constexpr std::uint32_t widest = 256;
  const Location place = text.locate(position);
  return fmt::format("\n# {} {}{}\n{:{}}", place.line, place.marker->file, place.marker->flags, "",
                     std::min(place.column + further, widest));
}

KernelDefinition definition_of(const Index& index, const Declaration& kernel) {
  const Text& text = index.text;
  KernelDefinition definition{.name = index.qualified_name(kernel),
                              .is_users_template = kernel.traits.user && kernel.traits.templated,
                              .can_nest = !kernel.traits.user || !redeclares_a_parameter(text, kernel),
                              .opening = way_back_to(text, kernel.tail, 1)};
  for (const Directive& directive : text.directives({kernel.tail + 1, kernel.text.end})) {
    if (directive.reach != Reach::next_construct) definition.pragmas.append("\n").append(directive.line);
  }
  definition.closing = way_back_to(text, kernel.text.end - 1, 0);
  return definition;
}

}  // namespace

std::vector<DeclarationId> kernel_definitions(const KeptText& kept) {
  const Index& index = kept.index;
  const Text& text = index.text;
  std::vector<DeclarationId> kernels;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& kernel = index.declarations[id];
    if (!kernel.traits.is_kernel || !kernel.has_body() || !kept.has(kernel.tail)) continue;
    const Position close = kernel.text.end - 1;
    if (text[kernel.tail] == Word::open_brace && text.partner(kernel.tail) == close &&
        text.locate(kernel.tail).marker->inclusion == text.locate(close).marker->inclusion) {
      kernels.push_back(id);
    }
  }
  return kernels;
}

bool may_run_on_device(const Index& index, const Declaration& function) {
  const Traits& traits = function.traits;
  if (traits.on_device || traits.is_kernel) return true;
  // A definition need not repeat what its declaration says.
  const auto says_so = [&](SymbolId symbol) {
    return std::ranges::any_of(index.symbols[symbol].declarations, [&](DeclarationId id) {
      const Declaration& other = index.declarations[id];
      return other.traits.on_device && (!other.has_body() || traits.specialization);
    });
  };
  const WordFacts& facts = index.words[function.name];
  if (facts.has_stray_device_declaration && (traits.is_friend || !index.is_member(function))) return true;
  if (traits.is_friend && std::ranges::any_of(facts.in_namespaces, says_so)) return true;
  if (function.symbol == none || traits.owner_in_doubt) return function.is_qualified() || traits.specialization;
  return says_so(function.symbol);
}

bool device_can_see_body(const Index& index, const Declaration& function) {
  const Text& text = index.text;
  const Traits& traits = function.traits;
  if (traits.is_kernel) return false;
  if (may_run_on_device(index, function) || traits.is_constexpr || traits.deduced_type) return true;
  for (Position at = function.tail; at < function.text.end; ++at) {
    if (text[at] == Word::class_ || text[at] == Word::enum_ || is_device_attribute(text, at)) return true;
  }
  return false;
}

bool has_device_state(const Index& index, const Declaration& function) {
  const Text& text = index.text;
  if (!function.has_body() || function.traits.is_kernel) return false;
  bool on_device = may_run_on_device(index, function);
  for (Position at = function.tail; at < function.text.end; ++at) {
    on_device |= is_device_attribute(text, at);
    if (on_device && text[at] == Word::static_ && is_mutable_static(text, at)) return true;
  }
  return false;
}

std::string why_kernels_stay_together(const KeptText& kept) {
  for (const Declaration& function : kept.index.declarations) {
    if (!function.traits.user && function.has_body() && kept.has(function.tail - 1) &&
        has_device_state(kept.index, function)) {
      return fmt::format("a library's function {} has a static variable", kept.index.qualified_name(function));
    }
  }
  return {};
}

KernelText take_apart(const KeptText& kept, std::span<const DeclarationId> kernels) {
  std::vector<Cut> braces;
  for (const DeclarationId id : kernels) {
    const Declaration& kernel = kept.index.declarations[id];
    for (const Position at : {kernel.tail, kernel.text.end - 1}) braces.push_back({{at, at + 1}, {brace_mark}});
  }
  std::vector<Cut> cuts;
  std::ranges::merge(kept.cuts, braces, std::back_inserter(cuts),
                     [](const Cut& one, const Cut& other) { return one.tokens.begin < other.tokens.begin; });
  const std::string written = write_text(kept.index.text, cuts);
  const std::vector<std::string_view> parts = split(written, brace_mark);
  if (parts.size() != 2 * kernels.size() + 1) throw CannotSlice("the text has a control character");
  KernelText apart{.rest = std::string(kernels.empty() ? "" : "}").append(parts.back())};
  for (std::size_t number = 0; number < kernels.size(); ++number) {
    KernelDefinition& definition =
        apart.definitions.emplace_back(definition_of(kept.index, kept.index.declarations[kernels[number]]));
    definition.before = fmt::format("{}{}{{", number == 0 ? "" : "}", parts[2 * number]);
    definition.body = parts[2 * number + 1];
  }
  return apart;
}

std::vector<KernelMentions> count_mentions(const KeptText& kept, std::span<const DeclarationId> kernels) {
  const Index& index = kept.index;
  PerWord<KernelMentions> mentions(index.text.words());
  // Earlier text means something else by the word.
  PerWord<Position> first(index.text.words());
  for (const Declaration& kernel : index.declarations) {
    if (kernel.traits.is_kernel && first[kernel.name] == 0) first[kernel.name] = kernel.text.begin;
  }
  for (const Declaration& declaration : index.declarations) {
    const Range range = declaration.own_text();
    if (declaration.is_block() || !kept.has(range.end - 1)) continue;
    const Traits& traits = declaration.traits;
    const bool is_generic = (traits.templated && !traits.instantiation) || has_generic_lambda(index.text, range);
    for (Position at = range.begin; at < range.end; ++at) {
      if (first[index.text[at]] == 0 || at < first[index.text[at]]) continue;
      KernelMentions& of_word = mentions[index.text[at]];
      if (at != declaration.name_at || traits.instantiation) ++(is_generic ? of_word.in_templates : of_word.elsewhere);
    }
  }
  std::vector<KernelMentions> counts;
  for (const DeclarationId id : kernels) counts.push_back(mentions[index.declarations[id].name]);
  return counts;
}

std::string unused_names(const Index& index) {
  const Text& text = index.text;
  PerWord<std::uint32_t> mentions(text.words());
  for (const Range range : text.user_text()) {
    for (Position at = range.begin; at < range.end; ++at) ++mentions[text[at]];
  }
  std::string names;
  for (const Declaration& declaration : index.declarations) {
    if (!declaration.traits.user || declaration.is_block()) continue;
    const Range range = declaration.own_text();
    for (Position at = range.begin; at < (declaration.has_body() ? declaration.tail : range.end); ++at) {
      const bool may_declare = at == declaration.name_at || declaration.traits.compound;
      if (may_declare && is_identifier(text[at]) && mentions[text[at]] == 1) names.append(text.spelling(at)) += ' ';
    }
  }
  return names;
}

}  // namespace fatwood::slicer
