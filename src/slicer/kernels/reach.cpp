#include "slicer/kernels/reach.h"

#include <algorithm>
#include <set>

#include "base/cpp_text.h"
#include "base/system.h"
#include "base/text.h"

namespace fatwood::slicer {
namespace {

// An assert has its place from this.
constexpr std::string_view line_builtin = "__builtin_LINE";

// These only ask for code or check something.
bool declares_nothing(const Text& text, const Declaration& declaration) {
  return declaration.kind == Kind::assertion || declaration.kind == Kind::empty ||
         (declaration.kind == Kind::function && declaration.traits.instantiation &&
          !text.has(declaration.text, Word::extern_));
}

template <class Item>
void sort_without_repeats(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace

KernelReach::KernelReach(const KeptText& kept, bool positions) : kept_(kept), positions_(positions) {
  read_libraries();
  find_names();
}

void KernelReach::read_libraries() {
  Hasher hasher;
  const std::span<const LineMarker> markers = text_.markers();
  for (std::size_t at = 0; at < markers.size(); ++at) {
    const Range range{markers[at].first_token, at + 1 < markers.size() ? markers[at + 1].first_token : text_.all().end};
    if (range.empty() || !text_.inclusions()[markers[at].inclusion].library) continue;
    hasher.add(digest_of(text_.spelling(range)));
    if (positions_ || find_text(text_.spelling(range), line_builtin) != std::string_view::npos)
      hasher.add(markers[at].file).add(text_.locate(range.begin).line);
    boundaries_.push_back(range.end);
  }
  for (const Directive& directive : text_.directives(text_.all())) {
    const bool lasts = directive.reach != Reach::next_construct;
    if (lasts || !text_.has_user_text({directive.next_token, directive.next_token + 1})) hasher.add(directive.line);
    if (lasts) boundaries_.push_back(directive.next_token);
  }
  std::ranges::sort(boundaries_);
  libraries_ = hasher.finish();
  for (const Declaration& declaration : index_.declarations) {
    if (!declaration.traits.user && !declaration.is_block()) note_library_uses(declaration);
  }
}

// What was cut reaches nothing.
void KernelReach::note_library_uses(const Declaration& declaration) {
  Range range = declaration.own_text();
  const bool is_stripped = declaration.has_body() && !kept_.has(declaration.tail);
  if (range.empty() || !kept_.has((is_stripped ? declaration.tail : range.end) - 1)) return;
  // A lean text has the bodies of all device functions.
  if (is_stripped && !declaration.traits.on_device) range.end = declaration.tail;
  for (Position at = range.begin; at < range.end; ++at) {
    const Word before = text_[at - 1];
    const Word after = text_[at + 1];
    last_in_libraries_[text_[at]] = at;
    if (declaration.traits.templated && at != declaration.name_at && before != Word::scope && before != Word::dot &&
        before != Word::arrow && (after == Word::open_paren || after == Word::less)) {
      called_by_libraries_[text_[at]] = 1;
    }
  }
}

void KernelReach::find_names() {
  std::map<DeclarationId, std::vector<Word>> names;
  for (DeclarationId id = 0; id < index_.declarations.size(); ++id) {
    const Declaration& declaration = index_.declarations[id];
    if (!declaration.traits.user || declaration.is_block() || declares_nothing(text_, declaration)) continue;
    if (index_.is_member(declaration) && !declaration.traits.is_friend) continue;
    std::vector<Word>& own = names[index_.outermost(id)];
    if (declaration.name != Word::end && !(index_.is_member(declaration) && is_operator_name(declaration.name))) {
      own.push_back(declaration.name);
    }
    // A member that is defined outside its class comes with the class.
    for (ScopeId scope = declaration.context; declaration.is_qualified() && index_.scopes[scope].is_class;
         scope = index_.scopes[scope].parent) {
      own.push_back(index_.scopes[scope].name);
    }
    for (Position at = declaration.qualifier.begin; at < declaration.qualifier.end; ++at) {
      if (is_identifier(text_[at]) && index_.scopes[declaration.context].is_class) own.push_back(text_[at]);
    }
  }
  for (const Symbol& symbol : index_.symbols) {
    if (index_.scopes[symbol.scope].is_class) continue;
    for (const DeclarationId id : symbol.declarations) {
      const auto found = names.find(index_.outermost(id));
      if (found != names.end() && !is_operator_name(symbol.name)) found->second.push_back(symbol.name);
    }
  }
  for (const auto& [id, own] : names) {
    if (is_used_unnamed(id, own)) unnamed_.push_back(id);
    for (const Word name : own) {
      if (is_identifier(name) && (named_[name].empty() || named_[name].back() != id)) named_[name].push_back(id);
    }
  }
}

bool KernelReach::is_used_unnamed(DeclarationId id, std::span<const Word> names) const {
  const Declaration& declaration = index_.declarations[id];
  const Traits& traits = declaration.traits;
  const Kind kind = declaration.kind;
  if (names.empty() || kind == Kind::unparsed || kind == Kind::using_directive || kind == Kind::using_declaration ||
      traits.owner_in_doubt || !text_.has_user_text({declaration.text.begin, declaration.text.begin + 1})) {
    return true;
  }
  if (kind == Kind::function && traits.is_kernel) return false;
  // No mangled name can lead to a type that has none.
  const bool is_type = kind == Kind::class_definition || kind == Kind::enumeration;
  if (is_type && declaration.name == Word::end && !traits.is_typedef) return true;
  const bool is_free_function = kind == Kind::function && !index_.scopes[declaration.context].is_class;
  const Word name = declaration.name;
  if (is_free_function && (!is_identifier(name) || is_operator_name(name) || name == Word::begin_ ||
                           name == Word::end_ || name == Word::get_ || called_by_libraries_[name] != 0)) {
    return true;
  }
  // It may define or specialise what a library has declared, or be declared for a library that comes later.
  const auto is_librarys = [&](DeclarationId other) { return !index_.declarations[other].traits.user; };
  const SymbolId symbol = index_.find(declaration.context, name);
  const DeclarationId owner = index_.scopes[declaration.context].declaration;
  if (index_.scopes[declaration.context].is_class &&
      (is_librarys(owner) || index_.scopes[declaration.context].name == Word::end))
    return true;
  if (symbol != none && std::ranges::any_of(index_.symbols[symbol].declarations, is_librarys)) return true;
  const bool adds_to_template = traits.specialization || traits.instantiation || kind == Kind::deduction_guide;
  return std::ranges::any_of(names, [&](Word one) {
    return is_identifier(one) && last_in_libraries_[one] > (adds_to_template ? 0 : declaration.text.begin);
  });
}

void KernelReach::add_symbols_in(std::string_view assembly, Summary& summary) const {
  while (!assembly.empty()) {
    const std::string_view symbol = assembly.starts_with('\\') ? "" : leading_word(assembly);
    std::ranges::copy(words_in(symbol), std::back_inserter(summary.words));
    if (!symbol.empty()) summary.words.push_back(text_.words().find(symbol));
    assembly.remove_prefix(
        std::min(assembly.size(), assembly.starts_with('\\') ? 2 : std::max<std::size_t>(symbol.size(), 1)));
  }
}

void KernelReach::add_tokens(Range range, Hasher& hasher, Summary& summary) const {
  if (range.empty()) return;
  std::string tokens;
  bool in_assembly = false;
  for (Position at = range.begin; at < range.end; ++at) {
    const std::string_view spelling = text_.spelling(at);
    in_assembly = text_[at] == Word::asm_ || (in_assembly && text_[at] != Word::semicolon);
    if (in_assembly && text_[at] == Word::string) add_symbols_in(spelling, summary);
    // `> >` is not always `>>`.
    const bool touches = text_[at] == Word::greater && text_.spelling({at, at + 2}).starts_with(">>");
    tokens.append(spelling).append(touches ? "" : " ");
    if (spelling == line_builtin) hasher.add(text_.locate(at).marker->file).add(text_.locate(at).line);
    if (is_identifier(text_[at])) summary.words.push_back(text_[at]);
  }
  hasher.add(tokens);
  for (const Directive& directive : text_.directives(range)) {
    hasher.add(directive.line).add(directive.next_token - range.begin);
    summary.words.insert(summary.words.end(), directive.identifiers.begin(), directive.identifiers.end());
  }
}

KernelReach::Summary KernelReach::summarise(DeclarationId id, bool as_kernel) const {
  const Declaration& whole = index_.declarations[id];
  Summary summary;
  Hasher hasher;
  hasher.add(std::ranges::upper_bound(boundaries_, whole.text.begin) - boundaries_.begin());
  for (DeclarationId block = whole.parent; block != none; block = index_.declarations[block].parent) {
    const Declaration& around = index_.declarations[block];
    hasher.add(text_.spelling({around.text.begin, around.brace}));
  }
  Position from = whole.text.begin;
  for (DeclarationId member = id; member < std::max(whole.next, id + 1); ++member) {
    const Declaration& part = index_.declarations[member];
    const bool is_hidden = part.has_body() && !as_kernel && !device_can_see_body(index_, part);
    if (is_hidden) add_tokens({std::exchange(from, part.text.end), part.tail}, hasher, summary);
    if (is_hidden || (!part.has_body() && !part.traits.on_device && !part.traits.initialized)) continue;
    summary.has_state |= has_device_state(index_, part);
    if (part.has_body() && (as_kernel || may_run_on_device(index_, part)))
      summary.device_tokens += part.text.end - part.tail;
    if (positions_) {
      const Location place = text_.locate(part.text.begin);
      hasher.add(place.marker->file).add(place.line).add(place.column).add(text_.spelling(part.text));
    }
  }
  add_tokens({from, whole.text.end}, hasher, summary);
  // The compiler makes up members, and says that they are where their class is.
  if (positions_ && whole.kind == Kind::class_definition) hasher.add(text_.locate(whole.text.begin).line);
  summary.digest = hasher.finish();
  sort_without_repeats(summary.words);
  return summary;
}

const KernelReach::Summary& KernelReach::summary_of(DeclarationId id) {
  const auto found = summaries_.find(id);
  return found != summaries_.end() ? found->second : summaries_.emplace(id, summarise(id, false)).first->second;
}

// A name is mangled as its length and its letters, and digits of something else may come before.
std::vector<Word> KernelReach::words_in(std::string_view symbol) const {
  std::vector<Word> words;
  for (std::size_t at = 0; at < symbol.size(); ++at) {
    std::size_t end = at;
    while (end < symbol.size() && is_digit(symbol[end])) ++end;
    const auto length = parse_number(symbol.substr(at, end - at));
    const Word word = length && *length > 0 ? text_.words().find(symbol.substr(end, *length)) : Word::end;
    if (is_identifier(word) && !named_[word].empty()) words.push_back(word);
  }
  sort_without_repeats(words);
  return words;
}

KernelReach::Reached KernelReach::of(DeclarationId kernel, std::string_view symbol) {
  std::vector<Word> pending = words_in(symbol);
  const auto [answer, is_new] = answers_.try_emplace({kernel, pending});
  if (!is_new) return answer->second;

  const Summary own = summarise(kernel, true);
  std::set<DeclarationId> reached;
  std::set<Word> followed;
  const auto reach = [&](DeclarationId id) {
    if (!reached.insert(id).second) return;
    const std::vector<Word>& words = summary_of(id).words;
    pending.insert(pending.end(), words.begin(), words.end());
  };
  pending.insert(pending.end(), own.words.begin(), own.words.end());
  if (index_.declarations[kernel].traits.user) reach(index_.outermost(kernel));
  std::ranges::for_each(unnamed_, reach);
  while (!pending.empty()) {
    const Word word = pending.back();
    pending.pop_back();
    if (!named_[word].empty() && followed.insert(word).second) std::ranges::for_each(named_[word], reach);
  }

  Hasher hasher;
  Reached all{.device_tokens = own.device_tokens};
  hasher.add(libraries_).add(own.digest);
  for (const DeclarationId id : reached) {
    const Summary& summary = summary_of(id);
    hasher.add(summary.digest);
    all.device_tokens += summary.device_tokens;
    all.has_state |= summary.has_state;
  }
  all.digest = hasher.finish();
  return answer->second = all;
}

}  // namespace fatwood::slicer
