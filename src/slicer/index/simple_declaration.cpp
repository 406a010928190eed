#include "slicer/index/simple_declaration.h"

#include <algorithm>

#include "slicer/index/attributes.h"

namespace fatwood::slicer {
namespace {

struct Declarator {
  Name name;
  Position parameters = nowhere;  // the `(` that makes it a function, unless it holds arguments
  bool indirect = false;
};

class SimpleDeclarationParser {
 public:
  SimpleDeclarationParser(const Index& index, ParsedDeclaration& result)
      : index_(index),
        text_(index.text),
        result_(result),
        made_(result.declaration),
        syntax_(index, made_),
        at_(made_.specifiers) {}

  Position run() {
    if (!read_specifiers()) return nowhere;
    if (word() == Word::semicolon) return finish_without_declarator();
    if (made_.brace != nowhere) {
      made_.traits.compound = true;
    } else {
      made_.kind = Kind::unparsed;  // a class key, if there was one, only named a type
    }
    for (;; ++at_) {
      if (!read_init_declarator()) return nowhere;
      if (made_.has_body()) return at_;
      if (word() == Word::semicolon) return at_ + 1;
      if (word() != Word::comma) return nowhere;
      made_.traits.compound = true;
    }
  }

 private:
  [[nodiscard]] Word word() const { return text_[at_]; }
  [[nodiscard]] bool has_type() const { return !made_.type.empty(); }

  void take_type(Position end) {
    made_.type = {has_type() ? made_.type.begin : at_, end};
    at_ = end;
  }

  void take_name(const Name& name) {
    made_.name = name.word;
    made_.name_at = name.last;
    made_.qualifier = name.qualifier();
    made_.arguments = name.arguments;
  }

  bool read_attributes() {
    const Position end = syntax_.after_attributes(at_);
    if (end == at_) return false;
    apply_attributes(text_, {at_, end}, made_.traits);
    at_ = end;
    return true;
  }

  bool read_keyword_specifier() {
    Traits& traits = made_.traits;
    const Word keyword = word();
    if ((keyword < Word::const_ || keyword > Word::other_specifier) && keyword != Word::extension &&
        keyword != Word::typename_) {
      return false;
    }
    ++at_;
    traits.is_const |= keyword == Word::const_;
    traits.is_static |= keyword == Word::static_;
    traits.is_extern |= keyword == Word::extern_;
    traits.is_inline |= keyword == Word::inline_;
    traits.is_constexpr |= keyword == Word::constexpr_;
    traits.is_virtual |= keyword == Word::virtual_;
    traits.is_friend |= keyword == Word::friend_;
    traits.is_typedef |= keyword == Word::typedef_;
    if (keyword == Word::extern_ && word() == Word::string) traits.c_linkage = text_.spelling(at_++) == "\"C\"";
    if (keyword == Word::explicit_) {
      traits.is_explicit = word() != Word::open_paren;
      if (!traits.is_explicit) at_ = text_.step(at_);
    }
    return true;
  }

  bool read_specifiers() {
    for (;;) {
      if (read_attributes() || read_keyword_specifier()) continue;
      if (is_type_keyword(word())) {
        made_.traits.deduced_type |= word() == Word::auto_;
        take_type(at_ + 1);
      } else if (has_type()) {
        return true;
      } else if (word() == Word::class_ || word() == Word::enum_) {
        if (!read_class_or_enum()) return false;
      } else {
        const std::optional<Name> name = syntax_.name(at_);
        if (!name) return false;
        if (needs_no_type(*name)) return true;
        made_.traits.deduced_type |= name->word == Word::decltype_ && text_[at_ + 2] == Word::auto_;
        take_type(name->text.end);
      }
    }
  }

  // Whether this is the name of a constructor, destructor, conversion or deduction guide.
  [[nodiscard]] bool needs_no_type(const Name& name) const {
    if (name.word == Word::destructor || text_[name.last] == Word::operator_) return true;
    const Position paren = syntax_.after_attributes(name.text.end);
    if (text_[paren] != Word::open_paren || name.word == Word::decltype_) return false;
    const Word after = text_[text_.step(paren)];
    if (after == Word::arrow) return true;
    if (after == Word::open_paren || (after == Word::open_square && !syntax_.is_attribute(text_.step(paren)))) {
      return false;  // `Type (*name)(...)`
    }
    if (name.qualifier().empty()) {
      return index_.is_member(made_) && index_.declarations[made_.parent].name == name.word;
    }
    // `ostream::sentry::sentry`, but also `string::basic_string`: nothing else has a body or an explicit instantiation.
    return after != Word::semicolon || made_.traits.instantiation || made_.traits.specialization ||
           made_.traits.is_friend;
  }

  bool read_class_or_enum() {
    const Position begin = at_;
    const bool is_enum = text_[at_++] == Word::enum_;
    if (is_enum && word() == Word::class_) ++at_;
    read_attributes();
    if (word() != Word::open_brace && word() != Word::colon) {
      const std::optional<Name> name = syntax_.name(at_);
      if (!name || !is_identifier(text_[name->last])) return false;
      take_name(*name);
      made_.traits.specialization |= name->has_arguments && !made_.traits.instantiation;
      at_ = name->text.end;
    }
    made_.kind = is_enum ? Kind::enumeration : Kind::class_declaration;
    const Position head_end = at_;
    if (word() == Word::final_ && (text_[at_ + 1] == Word::colon || text_[at_ + 1] == Word::open_brace)) ++at_;
    if (word() == Word::colon) {
      const Position bases = ++at_;
      while (word() != Word::open_brace && word() != Word::semicolon) {
        if (word() == Word::end || is_closer(word())) return false;
        at_ = syntax_.step(at_);
      }
      made_.parameters = {bases, at_};
    }
    if (word() == Word::open_brace) {
      made_.kind = is_enum ? Kind::enumeration : Kind::class_definition;
      made_.tail = head_end;
      made_.brace = at_;
      at_ = text_.step(at_);
      made_.traits.compound = word() != Word::semicolon || made_.name == Word::end;
    }
    made_.type = {begin, at_};
    return true;
  }

  Position finish_without_declarator() {
    if (made_.traits.is_friend) {
      made_.kind = Kind::friend_class;
    } else if (made_.kind == Kind::unparsed) {
      return nowhere;
    }
    return at_ + 1;
  }

  void read_pointer_operators(Declarator& declarator) {
    for (;;) {
      if (read_attributes()) continue;
      if (is_pointer_operator(word()) || is_cv(word())) {
        declarator.indirect |= !is_cv(word());
        made_.traits.is_const = word() == Word::const_;
        ++at_;
        continue;
      }
      const bool may_qualify = text_[at_ + 1] == Word::scope || text_[at_ + 1] == Word::less;
      const std::optional<Name> owner = may_qualify ? syntax_.name(at_) : std::nullopt;
      if (!owner || text_[owner->text.end] != Word::scope || text_[owner->text.end + 1] != Word::star) return;
      at_ = owner->text.end + 1;  // at the `*` of a pointer to a member
    }
  }

  bool read_declarator_name(Declarator& declarator) {
    if (word() == Word::colon && index_.is_member(made_)) return true;  // an unnamed bit-field
    const std::optional<Name> name = syntax_.name(at_);
    if (!name || name->word == Word::decltype_) return false;
    declarator.name = *name;
    at_ = name->text.end;
    if (name->word != Word::conversion) return true;
    while (word() != Word::open_paren) {
      if (word() == Word::end || word() == Word::semicolon || word() == Word::open_brace || is_closer(word())) {
        return false;
      }
      if (read_attributes()) continue;
      made_.traits.deduced_type |= word() == Word::auto_;
      if (word() == Word::decltype_) made_.traits.needs_body = true;
      at_ = syntax_.step(word() == Word::decltype_ ? at_ + 1 : at_);
    }
    return true;
  }

  // Whatever stands nearest to the name says what it is: `(*f)(int)` is a pointer, and `(*f(int))(int)` a function.
  bool read_declarator(Declarator& declarator, bool& settled) {
    const bool outer_indirect = declarator.indirect;
    declarator.indirect = false;
    read_pointer_operators(declarator);
    const bool indirect_here = declarator.indirect;
    if (word() == Word::open_paren) {
      const Position close = text_.partner(at_++);
      if (!read_declarator(declarator, settled)) return false;
      if (declarator.parameters == nowhere && at_ != close) return false;
      at_ = close + 1;
    } else if (!read_declarator_name(declarator)) {
      return false;
    }
    for (read_attributes(); word() == Word::open_paren || word() == Word::open_square; read_attributes()) {
      if (!settled && word() == Word::open_paren) declarator.parameters = at_;
      // Arguments after a pointer or an array are an initialiser, or the parameters of what it points to.
      if (settled && word() == Word::open_paren && declarator.parameters == nowhere) note_initializer(at_);
      settled = true;
      at_ = text_.step(at_);
    }
    settled |= indirect_here;
    declarator.indirect |= outer_indirect || indirect_here;
    return true;
  }

  void note_initializer(Position begin) {
    if (made_.brace == nowhere && made_.parameters.empty()) made_.parameters = {begin, text_.step(begin)};
  }

  // Qualifiers, exception specifications, labels, a trailing return type and constraints.
  bool read_suffixes() {
    for (;;) {
      if (read_attributes()) continue;
      const Word suffix = word();
      if (is_cv(suffix) || suffix == Word::ampersand || suffix == Word::logical_and) {
        ++at_;
      } else if (suffix == Word::override_ || suffix == Word::final_) {
        made_.traits.is_virtual = true;
        ++at_;
      } else if (suffix == Word::noexcept_ || suffix == Word::asm_) {
        // The compiler's own calls to a function follow its label.
        made_.traits.acts_unnamed |= suffix == Word::asm_;
        at_ = text_[at_ + 1] == Word::open_paren ? text_.step(at_ + 1) : at_ + 1;
      } else if (suffix == Word::arrow) {
        read_trailing_type();
      } else if (suffix == Word::requires_) {
        at_ = syntax_.after_constraint(at_ + 1);
        if (at_ == nowhere) return false;
      } else {
        return true;
      }
    }
  }

  void read_trailing_type() {
    const Position begin = ++at_;
    while (!is_closer(word()) && word() != Word::end && word() != Word::open_brace && word() != Word::semicolon &&
           word() != Word::assign && word() != Word::requires_ && word() != Word::override_ && word() != Word::final_ &&
           word() != Word::try_ && word() != Word::comma && word() != Word::asm_ && !syntax_.is_attribute(at_)) {
      at_ = syntax_.step(at_);
    }
    made_.traits.deduced_type = text_.has({begin, at_}, Word::auto_);
    has_trailing_type_ = true;
  }

  bool read_initializer() {
    if (word() != Word::assign && word() != Word::colon && word() != Word::open_brace) return true;
    const Position begin = at_;
    made_.traits.initialized = true;
    if (word() == Word::open_brace) {
      at_ = text_.step(at_);
    } else {
      while (word() != Word::semicolon && word() != Word::comma) {
        if (word() == Word::end || is_closer(word())) return false;
        at_ = syntax_.step(at_);
      }
    }
    if (made_.kind == Kind::variable) made_.parameters = {begin, at_};
    return true;
  }

  bool read_member_initializers() {
    do {
      const std::optional<Name> member = syntax_.name(++at_);
      if (!member) return false;
      at_ = member->text.end;
      if (word() != Word::open_paren && word() != Word::open_brace) return false;
      at_ = text_.step(at_);
      if (word() == Word::ellipsis) ++at_;
    } while (word() == Word::comma);
    return true;
  }

  bool read_body() {
    made_.tail = at_;
    const bool guarded = word() == Word::try_;
    if (guarded) ++at_;
    if (word() == Word::colon && !read_member_initializers()) return false;
    if (word() != Word::open_brace) return false;
    at_ = text_.step(at_);
    while (guarded && word() == Word::catch_ && text_[at_ + 1] == Word::open_paren) {
      at_ = text_.step(at_ + 1);
      if (word() != Word::open_brace) return false;
      at_ = text_.step(at_);
    }
    return true;
  }

  void take_parameters(Position paren) {
    made_.parameters = {paren + 1, text_.partner(paren)};
    std::size_t least = 0;
    std::size_t most = 0;
    bool certainly_parameters = made_.parameters.empty();
    for (const Parameter& parameter : syntax_.parameters(made_.parameters)) {
      least += parameter.has_default || parameter.is_pack ? 0 : 1;
      most += parameter.is_pack || parameter.in_doubt ? any_number : 1;
      // Deeper down it belongs to a lambda, which may be the argument of an object.
      for (Position at = parameter.text.begin; at < parameter.text.end; at = text_.step(at)) {
        made_.traits.templated |= text_[at] == Word::auto_ && text_[at + 1] != Word::open_brace;
      }
      certainly_parameters |= is_certainly_parameter(parameter);
    }
    made_.least_arguments = static_cast<std::uint8_t>(std::min<std::size_t>(least, any_number));
    made_.most_arguments = static_cast<std::uint8_t>(std::min<std::size_t>(most, any_number));
    made_.traits.may_be_object = !certainly_parameters && most > 0;
  }

  // `a * b` and `int(c)` are expressions too; `a b`, `a *` and `const a` are not.
  [[nodiscard]] bool is_certainly_parameter(const Parameter& parameter) const {
    const Word first = text_[parameter.text.begin];
    const Word second = text_[parameter.text.begin + 1];
    if (is_cv(first) || first == Word::class_ || first == Word::enum_ || first == Word::ellipsis) return true;
    if (is_type_keyword(first)) return second != Word::open_paren && second != Word::open_brace;
    const std::optional<NamedType> type = syntax_.named_type(parameter.text.begin);
    if (!type) return false;
    return type->end == type->name.text.end ? type->end == parameter.name : type->end == parameter.text.end;
  }

  [[nodiscard]] bool holds_arguments(Position paren) const {
    const Word first = text_[paren + 1];
    return first <= Word::open_paren || first == Word::open_brace || first == Word::cast || first == Word::new_ ||
           first == Word::other_keyword || (first >= Word::star && first <= Word::other_operator);
  }

  void take_first_declarator(const Declarator& declarator) {
    const bool is_function = declarator.parameters != nowhere && !holds_arguments(declarator.parameters);
    if (declarator.parameters != nowhere && !is_function) note_initializer(declarator.parameters);
    take_name(declarator.name);
    made_.traits.indirect = declarator.indirect;
    made_.traits.specialization = made_.traits.specialization && made_.specifiers != made_.text.begin;
    made_.kind = made_.traits.is_typedef ? Kind::alias : is_function ? Kind::function : Kind::variable;
    if (made_.kind == Kind::variable) made_.traits.specialization |= declarator.name.has_arguments;
    if (made_.kind != Kind::function) return;
    take_parameters(declarator.parameters);
    if (has_type() || text_[made_.name_at] == Word::operator_ || made_.name == Word::destructor) return;
    if (has_trailing_type_) {
      made_.kind = Kind::deduction_guide;
    } else {
      made_.name = Word::constructor;
    }
  }

  // For the declarator that has just been read.
  [[nodiscard]] bool may_define_object(const Declarator& declarator) const {
    const Traits& traits = made_.traits;
    if (traits.is_typedef) return false;
    if (index_.is_member(made_)) return traits.is_static && traits.is_inline && !traits.is_constexpr;
    return !traits.is_extern || word() == Word::assign || word() == Word::open_brace ||
           text_[at_ - 1] == Word::close_paren || declarator.parameters != nowhere;
  }

  bool read_init_declarator() {
    Declarator declarator;
    bool settled = false;
    if (!read_declarator(declarator, settled)) return false;
    const Position suffixes = at_;
    if (!read_suffixes()) return false;
    const bool first = made_.kind == Kind::unparsed;
    if (first) {
      take_first_declarator(declarator);
    } else {
      if (!declarator.name.qualifier().empty()) return false;
      result_.further_names.push_back(declarator.name.word);
      // Only the first declarator is examined for effects.
      made_.traits.acts_unnamed |= may_define_object(declarator);
    }
    if (first && made_.kind == Kind::function) {
      const bool returns_void = text_[made_.type.begin] == Word::void_ && !declarator.indirect;
      if (at_ != suffixes || returns_void || !has_type() || index_.is_member(made_) ||
          text_[made_.name_at] == Word::operator_ || (word() != Word::semicolon && word() != Word::comma)) {
        made_.traits.may_be_object = false;
      }
      if (word() == Word::open_brace || word() == Word::colon || word() == Word::try_) return read_body();
    }
    return read_initializer();
  }

  const Index& index_;
  const Text& text_;
  ParsedDeclaration& result_;
  Declaration& made_;
  Syntax syntax_;
  Position at_;
  bool has_trailing_type_ = false;
};

}  // namespace

Position parse_simple_declaration(const Index& index, ParsedDeclaration& result) {
  return SimpleDeclarationParser(index, result).run();
}

}  // namespace fatwood::slicer
