#include <algorithm>
#include <utility>

#include "slicer/cannot_slice.h"
#include "slicer/index/index.h"
#include "slicer/index/lookup.h"
#include "slicer/index/parser.h"
#include "slicer/index/syntax.h"

namespace fatwood::slicer {
namespace {

constexpr std::size_t deepest_scope = 256;

// Where a pragma of Clang's makes every function `__host__ __device__`, as its wrapper of <complex> does.
std::vector<Range> host_device_regions(const Text& text) {
  std::vector<Range> regions;
  int depth = 0;
  for (const Directive& directive : text.directives({0, nowhere})) {
    if (directive.line.find("force_cuda_host_device") == std::string_view::npos) continue;
    if (directive.line.find("begin") != std::string_view::npos) {
      if (depth++ == 0) regions.push_back({directive.next_token, nowhere});
    } else if (depth > 0) {
      if (--depth == 0) regions.back().end = directive.next_token;
    }
  }
  return regions;
}

// Enters declarations into their scopes.
class Indexer {
 public:
  explicit Indexer(Index& index)
      : index_(index), text_(index.text), lookup_(index), for_both_sides_(host_device_regions(text_)) {}

  void read_members(DeclarationId parent, Range range, std::size_t depth) {
    if (depth > deepest_scope) throw CannotSlice("namespaces and classes nest more than 256 deep");
    bool after_fragment = false;
    for (Position at = range.begin; at < range.end;) {
      const ParsedDeclaration parsed = parse_declaration(index_, parent, at);
      const auto id = static_cast<DeclarationId>(index_.declarations.size());
      Declaration& made = index_.declarations.added.emplace_back(parsed.declaration);
      at = made.text.end;
      // An unparsed declaration that seems to end in a brace may really go on.
      made.traits.acts_unnamed |= after_fragment;
      after_fragment = made.kind == Kind::unparsed && text_[at - 1] == Word::close_brace;
      note_surroundings(made);
      enter(id, parsed.further_names);
      if (made.inner != none) read_members(id, {made.brace + 1, text_.partner(made.brace)}, depth + 1);
      declaration(id).next = static_cast<DeclarationId>(index_.declarations.size());
    }
  }

 private:
  Declaration& declaration(DeclarationId id) { return index_.declarations.change(id); }

  void note_surroundings(Declaration& made) {
    made.traits.user = text_.has_user_text(made.is_block() ? Range{made.text.begin, made.brace + 1} : made.text);
    if (made.is_block()) {
      made.traits.user |= text_.has_user_text({made.text.end - 1, made.text.end});
      return;
    }
    const auto holds_it = [&](const Range& region) {
      return region.begin <= made.text.begin && made.text.begin < region.end;
    };
    if (made.kind == Kind::function && std::ranges::any_of(for_both_sides_, holds_it)) {
      made.traits.on_host = made.traits.on_device = true;
    }
    for (const Directive& directive : text_.directives(made.text)) {
      const bool inside = directive.next_token > made.text.begin;
      if (directive.reach == Reach::unknown || (inside && directive.reach == Reach::options)) {
        made.traits.acts_unnamed = true;
        made.traits.compound |= made.kind == Kind::class_definition;
      }
    }
  }

  void enter(DeclarationId id, const std::vector<Word>& further_names) {
    Declaration& made = declaration(id);
    const ScopeId lexical = made.context;
    switch (made.kind) {
      case Kind::namespace_block:
        return open_namespace(id);
      case Kind::linkage_block:
        made.inner = lexical;
        return;
      case Kind::using_directive:
        return nominate(made);
      case Kind::unparsed:
        index_.scopes[lexical].has_unparsed = true;
        index_.has_unparsed_virtual |= text_.has(made.text, Word::virtual_);
        return;
      default:
        break;
    }
    note_word_facts(made);
    note_stray_device_declarations(made);
    declare_elaborated(id);
    if (made.name != Word::end && !made.traits.is_friend) {
      const bool redeclares = made.is_qualified() || made.traits.specialization || made.traits.instantiation ||
                              made.kind == Kind::deduction_guide;
      redeclares ? join_earlier(id) : declare(lexical, made.name, id);
    }
    for (const Word name : further_names) {
      if (name == Word::end) continue;
      Symbol& symbol = index_.symbols[index_.declare(lexical, name, id)];
      (made.traits.is_typedef ? symbol.is_type : symbol.is_value) = true;
      symbol.is_function |= !made.traits.is_typedef;
    }
    if (made.kind == Kind::class_definition) open_class(id);
    if (made.kind == Kind::enumeration && made.brace != nowhere) declare_enumerators(id);
  }

  void note_word_facts(Declaration& made) {
    if (made.name == Word::end) return;
    WordFacts& facts = index_.words[made.name];
    const bool is_class = made.kind == Kind::class_definition || made.kind == Kind::class_declaration;
    // `template <class T> int A<T>::b` declares no template called b.
    const bool is_template = made.own_template_parameters > 0 && !made.is_qualified();
    facts.is_template |= is_template;
    facts.is_computed |= is_template && !is_class && made.kind != Kind::function &&
                         made.kind != Kind::deduction_guide && made.kind != Kind::friend_class;
    facts.is_class |= is_class;
    facts.may_be_value |= made.kind == Kind::variable;
    facts.is_virtual |= made.traits.is_virtual;
    if (made.kind == Kind::using_declaration && index_.is_member(made)) {
      made.traits.may_inherit_constructors =
          facts.is_class || text_.has({made.type.begin, made.type.end - 1}, made.name);
    }
  }

  void note_stray_device_declarations(const Declaration& made) {
    const Traits& traits = made.traits;
    if (made.kind == Kind::function && !made.has_body() && traits.on_device &&
        (traits.is_friend || (traits.c_linkage && traits.user))) {
      index_.words[made.name].has_stray_device_declaration = true;
    }
    if (!made.has_body() && made.kind != Kind::variable) return;
    Position statement = made.has_body() ? made.tail : made.text.end;
    for (Position at = made.text.begin; !made.has_body() && at < statement; ++at) {
      if (text_[at] == Word::open_brace) statement = at;
    }
    bool says_device = false;
    for (Position at = statement; at < made.text.end; ++at) {
      const Word word = text_[at];
      says_device |= word == Word::attribute && is_device_attribute(text_, at);
      if (word != Word::semicolon && word != Word::open_brace && word != Word::close_brace) continue;
      for (; says_device && word == Word::semicolon && statement < at; ++statement) {
        if (text_[statement + 1] == Word::open_paren)
          index_.words[text_[statement]].has_stray_device_declaration = true;
      }
      statement = at;
      says_device = false;
    }
  }

  void declare(ScopeId scope, Word name, DeclarationId id) {
    const SymbolId symbol_id = index_.declare(scope, name, id);
    Symbol& symbol = index_.symbols[symbol_id];
    Declaration& made = declaration(id);
    if (made.symbol == none) made.symbol = symbol_id;
    symbol.is_function |= made.kind == Kind::function;
    symbol.is_value |= made.kind == Kind::variable || made.kind == Kind::concept_definition;
    symbol.is_borrowed |= made.kind == Kind::using_declaration;
    symbol.is_type |= made.kind <= Kind::enumeration || made.kind == Kind::alias || made.kind == Kind::namespace_alias;
  }

  // A qualified name, a specialisation or an instantiation belongs to something declared before.
  void join_earlier(DeclarationId id) {
    Declaration& made = declaration(id);
    Scopes owners{.list = {made.context}};
    if (made.qualifier.end == made.qualifier.begin + 1) {
      owners.list = {global_scope};
    } else if (made.is_qualified()) {
      owners = lookup_.scopes_of(lookup_.resolve(made, made.qualifier));
    }
    std::vector<SymbolId> symbols;
    for (const ScopeId owner : owners.list) {
      if (index_.scopes[owner].is_class) {
        symbols.push_back(index_.find(owner, made.name));
        continue;
      }
      for (const SymbolId symbol : lookup_.qualified(made.name, {.list = {owner}}).symbols) {
        if (is_in_inline_set(index_.symbols[symbol].scope, owner)) symbols.push_back(symbol);
      }
    }
    std::erase(symbols, none);
    made.traits.acts_unnamed |= symbols.empty() || owners.maybe_other_class;
    made.traits.owner_in_doubt = made.is_qualified() && (symbols.size() != 1 || owners.maybe_other_class);
    if (!owners.list.empty())
      made.context = symbols.empty() ? owners.list.front() : index_.symbols[symbols.front()].scope;
    for (const SymbolId symbol : symbols) declare(index_.symbols[symbol].scope, made.name, id);
  }

  [[nodiscard]] bool is_in_inline_set(ScopeId space, ScopeId owner) const {
    while (space != owner && index_.scopes[space].is_inline) space = index_.scopes[space].parent;
    return space == owner;
  }

  // `struct a* b;` declares a in the nearest namespace, if no class of that name is visible.
  void declare_elaborated(DeclarationId id) {
    Declaration& made = declaration(id);
    const Syntax syntax(index_, made);
    Position in_braces_until = 0;
    for (Position at = made.text.begin; at < (made.has_body() ? made.tail : made.text.end); ++at) {
      if (at == made.brace && made.kind == Kind::class_definition) at = text_.partner(at);
      if (text_[at] == Word::open_brace) in_braces_until = std::max(in_braces_until, text_.partner(at));
      const bool is_nested_header = text_[at - 1] == Word::less || text_[at - 1] == Word::comma;
      if (text_[at] == Word::template_ && is_nested_header)
        at = std::min(syntax.after_arguments(at + 1), made.text.end);
      if (text_[at] != Word::class_ || text_[at - 1] == Word::enum_) continue;
      const Position name_at = syntax.after_attributes(at + 1);
      const Word name = text_[name_at];
      if (!is_identifier(name) || name_at == made.name_at || text_[name_at + 1] == Word::scope) continue;
      if (index_.template_parameter(made, name) != nullptr) continue;
      if (!lookup_.unqualified(name, {made.context, at}, true).symbols.empty()) continue;
      ScopeId space = made.context;
      while (index_.scopes[space].is_class) space = index_.scopes[space].parent;
      Symbol& symbol = index_.symbols[index_.declare(space, name, id)];
      symbol.is_type = true;
      // It may be a lambda's own.
      if (at < in_braces_until && symbol.declarations.size() == 1) symbol.visible_from = nowhere;
      // A mention of the class would leave too little of any other kind.
      const bool is_simple = made.kind >= Kind::function && made.kind <= Kind::alias && !made.traits.is_friend;
      made.traits.acts_unnamed |= !is_simple;
    }
  }

  void declare_enumerators(DeclarationId id) {
    const Declaration& made = declaration(id);
    if (text_[made.type.begin + 1] == Word::class_) return;
    // Any identifier after a comma: one too many in `a<b, c>` must not hide an outer name, so it is never visible.
    bool in_doubt = false;
    for (Position at = made.brace + 1; at < text_.partner(made.brace); at = text_.step(at)) {
      in_doubt |= text_[at] == Word::less;
      if (!is_identifier(text_[at]) || (at != made.brace + 1 && text_[at - 1] != Word::comma)) continue;
      Symbol& symbol = index_.symbols[index_.declare(made.context, text_[at], id)];
      symbol.is_value = true;
      if (in_doubt && symbol.declarations.size() == 1) symbol.visible_from = nowhere;
    }
  }

  void open_class(DeclarationId id) {
    Declaration& made = declaration(id);
    made.inner = static_cast<ScopeId>(index_.scopes.size());
    index_.scopes.push_back({.parent = made.context,
                             .declaration = id,
                             .name = made.name,
                             .is_class = true,
                             .is_unnamed = index_.scopes[made.context].is_unnamed});
  }

  void open_namespace(DeclarationId id) {
    Declaration& made = declaration(id);
    made.inner = made.context;
    bool is_inline = text_[made.specifiers] == Word::inline_;
    if (made.type.empty()) made.inner = open_namespace_part(id, Word::end, is_inline);
    for (Position at = made.type.begin; at < made.type.end; ++at) {
      is_inline |= text_[at] == Word::inline_;
      if (!is_identifier(text_[at])) continue;
      made.inner = open_namespace_part(id, text_[at], std::exchange(is_inline, false));
      made.name = text_[at];
      made.name_at = at;
    }
  }

  // A namespace's symbol holds only its first block, which says whether it is inline.
  ScopeId open_namespace_part(DeclarationId id, Word name, bool is_inline) {
    const ScopeId outer = declaration(id).inner;
    if (const ScopeId earlier = find_namespace(outer, name); earlier != none) return earlier;
    const auto depth = static_cast<std::uint16_t>(index_.scopes[outer].depth + 1);
    if (depth > deepest_scope) throw CannotSlice("namespaces and classes nest more than 256 deep");
    const auto space = static_cast<ScopeId>(index_.scopes.size());
    const bool is_unnamed = name == Word::end;
    index_.scopes.push_back({.parent = outer,
                             .declaration = id,
                             .name = name,
                             .is_inline = is_inline,
                             .is_unnamed = is_unnamed || index_.scopes[outer].is_unnamed,
                             .depth = depth});
    const SymbolId symbol = index_.declare(outer, name, id);
    index_.symbols[symbol].is_type = true;
    index_.symbols[symbol].space = space;
    if (is_inline || is_unnamed) {
      index_.scopes[outer].nominated.push_back(space);
      ++index_.nominations;
    }
    return space;
  }

  // A block also reopens a namespace that is declared in an inline namespace of the outer one.
  ScopeId find_namespace(ScopeId outer, Word name) {
    const SymbolId own = index_.find(outer, name);
    if (own != none && index_.symbols[own].space != none) return index_.symbols[own].space;
    if (name == Word::end) return none;
    for (const SymbolId symbol : lookup_.qualified(name, {.list = {outer}}).symbols) {
      const Symbol& found = index_.symbols[symbol];
      if (found.space != none && is_in_inline_set(found.scope, outer)) return found.space;
    }
    return none;
  }

  void nominate(const Declaration& directive) {
    std::vector<ScopeId> targets = lookup_.scopes_of(lookup_.resolve(directive, directive.type)).list;
    std::erase_if(targets, [&](ScopeId scope) { return index_.scopes[scope].is_class; });
    if (targets.empty()) throw CannotSlice("a using-directive names no known namespace");
    IdList& nominated = index_.scopes[directive.context].nominated;
    for (const ScopeId target : targets) {
      if (std::find(nominated.begin(), nominated.end(), target) != nominated.end()) continue;
      nominated.push_back(target);
      ++index_.nominations;
    }
  }

  Index& index_;
  const Text& text_;
  Lookup lookup_;
  std::vector<Range> for_both_sides_;
};

}  // namespace

Index make_index(const Text& text, ArrayReader* saved) {
  Index index(text, saved);
  Indexer indexer(index);
  indexer.read_members(none, text.unsaved(), 0);
  indexer.read_members(none, text.appendix(), 0);
  return index;
}

}  // namespace fatwood::slicer
