#include "slicer/scan/scanner.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "slicer/index/attributes.h"

namespace fatwood::slicer {

class Scanner::Pass {
 public:
  Pass(Scanner& scanner, DeclarationId id)
      : scanner_(scanner),
        index_(scanner.index_),
        text_(index_.text),
        lookup_(scanner.lookup_),
        declaration_(index_.declarations[id]),
        syntax_(index_, declaration_),
        result_{.horizon = horizon()},
        lost_(declaration_.kind == Kind::unparsed) {}

  References run(Range range) {
    scanner_.locals_.add_parameters(declaration_);
    // A local class, or a lambda's template parameter, brings names that no scope of the index knows.
    for (Position at = std::max(range.begin, declaration_.parameters.begin); at < range.end; ++at) {
      if (text_[at] == Word::open_brace) {
        has_local_class_ = text_.has({at, range.end}, Word::class_) || has_template_lambda(text_, {at, range.end});
        break;
      }
    }
    if (declaration_.kind == Kind::enumeration && declaration_.brace != nowhere) find_enumerators();
    for (Position at = range.begin; at < range.end;) at = visit(at);
    for (const Directive& directive : text_.directives(range)) {
      if (directive.reach != Reach::next_construct) continue;
      for (const Word name : directive.identifiers) add(Role::anywhere, name);
    }
    return std::move(result_);
  }

 private:
  using Role = Reference::Role;

  void add(Role role, Word name, const Call& call = {}, std::uint32_t target = none) {
    if (name != Word::end) result_.list.push_back({role, name, target, visiting_, call});
  }

  // A template is instantiated later, when all is declared. Other text sees what precedes its outermost class's end.
  [[nodiscard]] Position horizon() const {
    if (declaration_.traits.templated || declaration_.traits.specialization || declaration_.traits.user ||
        declaration_.kind == Kind::unparsed || has_generic_lambda(text_, declaration_.own_text())) {
      return nowhere;
    }
    const Declaration* outermost = &declaration_;
    while (index_.is_member(*outermost)) outermost = &index_.declarations[outermost->parent];
    return outermost->text.end;
  }

  void find_enumerators() {
    for (const Range item : syntax_.split_list({declaration_.brace + 1, text_.partner(declaration_.brace)})) {
      enumerators_.insert(item.begin);
    }
  }

  Position visit(Position at) {
    const Word word = text_[at];
    visiting_ = at;
    if (is_identifier(word)) {
      visit_name(at, word, at + 1);
      return at + 1;
    }
    switch (word) {
      case Word::operator_: {
        const auto [name, end] = syntax_.operator_name(at);
        visit_name(at, name, end);
        return end;
      }
      case Word::suffixed_literal:
        visit_unqualified(at, Word::literal_operator, Call{});
        break;
      case Word::attribute:
      case Word::open_square:
        if (syntax_.is_attribute(at)) return visit_attributes(at);
        if (word == Word::open_square) visit_square(at);
        break;
      case Word::open_brace:
        blocks_.push_back(text_.partner(at));
        begin_statement(at + 1);
        break;
      case Word::close_brace:
        if (!blocks_.empty()) blocks_.pop_back();
        begin_statement(at + 1);
        break;
      case Word::semicolon:
        if (at >= header_end_) begin_statement(at + 1);
        break;
      case Word::for_:
      case Word::condition:
      case Word::catch_:
        visit_control(at);
        break;
      case Word::using_:
        has_local_using_ |= !blocks_.empty() && text_[at + 2] != Word::assign;
        break;
      case Word::extern_:
        visit_local_extern(at);
        break;
      case Word::namespace_:
        visit_local_namespace(at);
        break;
      case Word::coroutine:
        want_implicitly(
            "promise_type get_return_object get_return_object_on_allocation_failure initial_suspend "
            "final_suspend unhandled_exception return_value return_void yield_value await_transform "
            "await_ready await_suspend await_resume from_address address coroutine_traits "
            "coroutine_handle nothrow");
        break;
      default:
        break;
    }
    return at + 1;
  }

  void want_implicitly(std::string_view names) {
    for_each_listed(names, [&](std::string_view name) { add(Role::anywhere, text_.words().find(name)); });
  }

  void want_call(Word name, ArgumentCounts counts, std::uint8_t template_arguments) {
    const Call call{counts, {.template_arguments = template_arguments}};
    for (const Role role : {Role::member, Role::by_arguments, Role::shape}) add(role, name, call);
  }

  void begin_statement(Position at) {
    if (blocks_.empty() || lost_ || declaration_.kind == Kind::enumeration) return;
    scanner_.locals_.add_statement(syntax_, at, blocks_.back());
  }

  [[nodiscard]] Position end_with_block(Position paren) const {
    const Position after = text_.step(paren);
    return text_[after] == Word::open_brace ? text_.partner(after) : after;
  }

  void visit_control(Position keyword) {
    const Position paren = text_[keyword + 1] == Word::constexpr_ ? keyword + 2 : keyword + 1;
    if (text_[paren] != Word::open_paren) return;
    header_end_ = std::max(header_end_, text_.partner(paren));
    if (!lost_) scanner_.locals_.add_statement(syntax_, paren + 1, end_with_block(paren));
    if (text_[keyword] != Word::for_) return;
    for (Position at = paren + 1; at < text_.partner(paren); at = text_.step(at)) {
      if (text_[at] != Word::colon) continue;
      want_call(Word::begin_, counts_between(0, 1), 0);
      want_call(Word::end_, counts_between(0, 1), 0);
    }
  }

  void visit_square(Position at) {
    Position before = at - 1;
    while (is_cv(text_[before]) || is_pointer_operator(text_[before]) || text_[before] == Word::static_ ||
           text_[before] == Word::other_specifier) {
      --before;
    }
    if (text_[before] == Word::auto_) {  // a structured binding
      want_call(Word::get_, counts_between(0, 1), 1);
      want_implicitly("tuple_size tuple_element");
      for (const std::string_view member : {"value", "type"})
        add(Role::member, text_.words().find(member), {.counts = 0});
      return;
    }
    // `a()[0](b * c)` has the same shape, so a body must follow.
    const Position paren = text_.step(at);
    if (!lost_ && may_begin_lambda(text_, at) && text_[at - 1] != Word::close_paren &&
        text_[at - 1] != Word::close_square && text_[paren] == Word::open_paren &&
        text_[text_.step(paren)] == Word::open_brace) {
      scanner_.locals_.add_parameters(syntax_, {paren + 1, text_.partner(paren)}, end_with_block(paren));
    }
  }

  // An attribute's own name is no use of anything, but its arguments are, and `alias("f")` names f in a string.
  Position visit_attributes(Position at) {
    const Position end = syntax_.after_attributes(at);
    for (const Attribute& attribute : attributes_in(text_, {at, end})) {
      const bool names_symbol = is_listed("alias weakref ifunc", attribute.name);
      for (Position inside = attribute.arguments.begin; inside < attribute.arguments.end; inside = visit(inside)) {
        if (!names_symbol || text_[inside] != Word::string) continue;
        const std::string_view quoted = text_.spelling(inside);
        want_implicitly(quoted.substr(1, quoted.size() - 2));
      }
    }
    return end;
  }

  // `using namespace a::b;` and `namespace c = a::b;`. They last to the end of the pass, and hide nothing.
  void visit_local_namespace(Position keyword) {
    if (blocks_.empty()) return;
    const bool is_alias = text_[keyword + 2] == Word::assign;
    Position last = is_alias ? keyword + 3 : keyword + 1;
    while (is_identifier(text_[last + 1]) || text_[last + 1] == Word::scope) ++last;
    pending_namespace_ = {last, is_alias ? text_[keyword + 1] : Word::end};
  }

  void finish_local_namespace(const Found& found) {
    std::vector<ScopeId> spaces = lookup_.scopes_of(found).list;
    std::erase_if(spaces, [&](ScopeId scope) { return index_.scopes[scope].is_class; });
    lost_ |= spaces.empty();
    const Word alias = pending_namespace_.second;
    std::vector<ScopeId>& list = alias == Word::end ? local_directives_.list : local_aliases_[alias];
    list.insert(list.end(), spaces.begin(), spaces.end());
    if (alias != Word::end) return;
    for (const ScopeId space : spaces) add(Role::nomination, text_[visiting_], {}, space);
  }

  [[nodiscard]] bool is_declared_name(Position at) const {
    // A friend class, and a friend that is a specialisation, is whatever lookup finds under that name.
    const bool refers =
        declaration_.is_qualified() || declaration_.kind == Kind::friend_class || text_[at + 1] == Word::less;
    if (at == declaration_.name_at) return !declaration_.traits.is_friend || !refers;
    return !enumerators_.empty() && enumerators_.contains(at);
  }

  [[nodiscard]] bool is_in_using_declaration(Position at) const {
    if (text_[at + 1] != Word::semicolon) return false;
    while (is_identifier(text_[at]) || text_[at] == Word::scope || text_[at] == Word::operator_) --at;
    return text_[at] == Word::using_;
  }

  void visit_name(Position at, Word name, Position end) {
    if (is_declared_name(at)) return;
    Position before = at - 1;
    if (text_[before] == Word::template_ || text_[before] == Word::tilde) --before;
    const bool is_member = text_[before] == Word::dot || text_[before] == Word::arrow;
    const bool qualifies = text_[end] == Word::scope && is_identifier(text_[at]);
    Call call = read_call(text_, syntax_, end);
    if (qualifies || is_in_using_declaration(end - 1) || declaration_.kind == Kind::using_declaration) {
      call.shape.uncalled = false;
      if (qualifies) call.counts = 0;
    } else if (is_member && call.shape.uncalled && text_[end] != Word::less) {
      Position paren = end;  // as in `(x.f)(y)`
      while (text_[paren] == Word::close_paren) ++paren;
      call = text_[paren] == Word::open_paren ? read_call(text_, syntax_, paren) : Call{.counts = 0};
      call.shape.selected = true;
    }

    Found found;
    if (is_member) {
      add(Role::member, name, call);
      // A trailing return type, `x.Base::f` and `x.~T` are looked up outside the object too.
      const bool also_outside = qualifies || text_[at - 1] == Word::tilde || is_return_arrow(before) ||
                                (text_[end] == Word::less && text_[syntax_.after_arguments(end)] == Word::scope);
      if (also_outside) found = visit_unqualified(at, name, call);
      found.maybe_member = true;
    } else if (text_[before] == Word::scope) {
      found = visit_qualified(before, name, call);
    } else {
      found = visit_unqualified(at, name, call);
    }
    if (at == pending_namespace_.first) finish_local_namespace(found);
    if (qualifies) take_qualifier(at, found);
  }

  // `f()->g` and `[]() -> g` differ only in what precedes the parentheses and what follows the name.
  [[nodiscard]] bool is_return_arrow(Position arrow) const {
    if (text_[arrow] != Word::arrow) return false;
    const Word before = text_[arrow - 1];
    if (before == Word::close_square) return may_begin_lambda(text_, text_.partner(arrow - 1));
    if (before != Word::close_paren) return !is_identifier(before) && before != Word::this_;
    return text_[arrow + 2] != Word::open_paren || blocks_.empty() ||
           !is_identifier(text_[text_.partner(arrow - 1) - 1]);
  }

  void take_qualifier(Position at, const Found& found) {
    qualifier_ = lookup_.scopes_of(found);
    qualifier_at_ = at;
    qualifier_is_unknown_ = found.symbols.empty() && !found.maybe_member;
    if (const auto alias = local_aliases_.find(text_[at]); alias != local_aliases_.end()) {
      qualifier_.list.insert(qualifier_.list.end(), alias->second.begin(), alias->second.end());
      if (std::exchange(qualifier_is_unknown_, false)) qualifier_.maybe_other_class = false;
    }
  }

  Found visit_qualified(Position colons, Word name, const Call& call) {
    const Word before = text_[colons - 1];
    const bool follows_name = colons - 1 == qualifier_at_;
    // After `>` or `)`, `::` continues a type, or it begins a global name after a comparison or a cast.
    const bool follows_type = before == Word::greater || before == Word::close_paren || is_identifier(before);
    const Scopes global{.list = {global_scope}, .maybe_other_class = follows_type};
    const Scopes& scopes = follows_name ? qualifier_ : global;
    Found found = lookup_.qualified(name, scopes);
    const bool in_class = std::any_of(scopes.list.begin(), scopes.list.end(),
                                      [&](ScopeId scope) { return index_.scopes[scope].is_class; });
    found.maybe_member |= in_class && found.symbols.empty();
    // The class may have been mistaken for another of its name, so the word counts too.
    if (in_class || has_local_class_) add(Role::doubtful_member, name);
    if (follows_name && qualifier_is_unknown_) add(Role::anywhere, name, call);
    want(found, name, call);
    return found;
  }

  Found visit_unqualified(Position at, Word name, const Call& call) {
    const bool types_only =
        text_[at + 1] == Word::scope || text_[at - 1] == Word::class_ || text_[at - 1] == Word::enum_;
    const Locals::Sort local = lost_ ? Locals::Sort::not_local : scanner_.locals_.sort_at(at);
    if (local == Locals::Sort::type && !has_local_class_) {
      // A member of a base, or of the class of an out-of-line definition, can hide a template parameter.
      add(Role::doubtful_member, name);
      return {.maybe_member = true};
    }
    const bool hidden = local == Locals::Sort::value || (local == Locals::Sort::value_or_function &&
                                                         (call.shape.uncalled || scanner_.locals_.is_declared_at(at)));
    if (hidden && !types_only && !has_local_class_ && !is_in_member_initializers(at)) {
      if (declaration_.traits.user && scanner_.locals_.is_declared_at(at)) want_shadowed(at, name);
      return {};
    }

    Found found = look_up(at, name, types_only);
    if (text_[at + 1] == Word::scope) drop_functions(found);
    found.maybe_member |= has_local_class_ || local == Locals::Sort::type;
    want(found, name, call);
    // A local using-declaration brings functions back into view, and with them argument-dependent lookup.
    const bool by_arguments = has_local_using_ || (!found.is_member && !is_type_name(found, at));
    if ((!call.shape.uncalled || call.may_be_call) && !types_only && by_arguments) add(Role::by_arguments, name, call);
    if (found.symbols.empty()) want_library_twin(name);
    return found;
  }

  // -Wshadow tells of these.
  void want_shadowed(Position at, Word name) {
    for (const SymbolId id : look_up(at, name, false).symbols) {
      if (!index_.symbols[id].is_function) add(Role::symbol, name, {.counts = 0}, id);
    }
  }

  // A local `extern` declaration names a variable of the namespace, even one that is hidden or defined later.
  void visit_local_extern(Position at) {
    for (; !blocks_.empty() && at < blocks_.back() && text_[at] != Word::semicolon; ++at) {
      if (is_identifier(text_[at]) && index_.words[text_[at]].may_be_value) add(Role::anywhere, text_[at]);
    }
  }

  // The lookup of a name before `::` passes functions by.
  void drop_functions(Found& found) const {
    std::erase_if(found.symbols, [&](SymbolId id) {
      const Symbol& symbol = index_.symbols[id];
      return symbol.is_function && !symbol.is_type && !symbol.is_borrowed;
    });
  }

  [[nodiscard]] bool is_type_name(const Found& found, Position at) const {
    if (found.symbols.size() != 1 || found.maybe_member) return false;
    const Symbol& symbol = index_.symbols[found.symbols.front()];
    return symbol.is_type && !symbol.is_function && !symbol.is_borrowed && symbol.visible_from <= at &&
           !index_.scopes[symbol.scope].is_class;
  }

  // In `: a(a)` the first `a` is a member or a base, whatever the parameters are called.
  [[nodiscard]] bool is_in_member_initializers(Position at) const {
    return declaration_.name == Word::constructor && blocks_.empty() && at > declaration_.tail &&
           is_opener(text_[at + 1]);
  }

  Found look_up(Position at, Word name, bool types_only) {
    const bool in_class_head = declaration_.kind == Kind::class_definition;
    const bool in_body = declaration_.has_body() && at >= declaration_.tail;
    const Site site{declaration_.context, at, in_body, declaration_.traits.owner_in_doubt};
    Found found = lookup_.unqualified(name, site, types_only || in_class_head);
    // The head of a qualified declaration also sees the scope in which it is written.
    if (declaration_.is_qualified() && (at < declaration_.name_at || declaration_.arguments.contains(at))) {
      join(found, lookup_.unqualified(name, {lookup_.lexical_scope(declaration_), at}, true));
      found.is_member = false;
    }
    if (!local_directives_.list.empty()) join(found, lookup_.qualified(name, local_directives_));
    return found;
  }

  [[nodiscard]] bool has_function(const Found& found) const {
    return std::ranges::any_of(found.symbols, [&](SymbolId id) { return index_.symbols[id].is_function; });
  }

  static void join(Found& found, const Found& more) {
    found.symbols.insert(found.symbols.end(), more.symbols.begin(), more.symbols.end());
    found.maybe_member |= more.maybe_member;
  }

  void want(const Found& found, Word name, const Call& call) {
    if (lost_) add(Role::anywhere, name, call);
    if (found.maybe_member) add(Role::member, name, call);
    CallShape shape = call.shape;
    // What argument-dependent lookup finds for a call that cannot be read may be given anything.
    shape.uncalled &= has_local_using_ || (call.may_be_call && (found.symbols.empty() || has_function(found)));
    for (const SymbolId id : found.symbols) {
      const Symbol& symbol = index_.symbols[id];
      shape.uncalled |= call.shape.uncalled && symbol.is_borrowed;
      if (index_.declarations[symbol.declarations.front()].text.begin < result_.horizon)
        add(Role::symbol, name, call, id);
    }
    add(Role::shape, name, {call.counts, shape});
  }

  // `__builtin_f` becomes a call to f, and follows the text's declaration of f if there is one.
  void want_library_twin(Word name) {
    constexpr std::string_view prefix = "__builtin_";
    const std::string_view spelling = text_.words().spelling(name);
    if (!spelling.starts_with(prefix)) return;
    const Word twin = text_.words().find(spelling.substr(prefix.size()));
    const SymbolId symbol = twin == Word::end ? none : index_.find(global_scope, twin);
    if (symbol != none) add(Role::symbol, twin, {.counts = 0}, symbol);
  }

  Scanner& scanner_;
  const Index& index_;
  const Text& text_;
  Lookup& lookup_;
  const Declaration& declaration_;
  Syntax syntax_;
  References result_;
  Position visiting_ = 0;
  bool lost_;  // the scope is unknown, so every name is wanted in every scope
  bool has_local_class_ = false;
  bool has_local_using_ = false;
  std::vector<Position> blocks_;  // where each open brace closes
  Position header_end_ = 0;       // of the latest `for (...)`
  std::unordered_set<Position> enumerators_;
  Scopes qualifier_;
  Position qualifier_at_ = nowhere;
  bool qualifier_is_unknown_ = false;
  std::pair<Position, Word> pending_namespace_{nowhere, Word::end};
  Scopes local_directives_;
  std::unordered_map<Word, std::vector<ScopeId>> local_aliases_;
};

References Scanner::scan(DeclarationId declaration, Range range) { return Pass(*this, declaration).run(range); }

}  // namespace fatwood::slicer
