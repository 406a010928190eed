#include "slicer/index/parser.h"

#include "slicer/index/simple_declaration.h"

namespace fatwood::slicer {
namespace {

constexpr Position longest_template_header = 1024;

class Parser {
 public:
  Parser(Index& index, ParsedDeclaration& result)
      : index_(index), text_(index.text), result_(result), made_(result.declaration), syntax_(index, made_) {}

  // Returns the end of the declaration, or nowhere.
  Position run() {
    at_ = made_.text.begin;
    while (text_[at_] == Word::extension) ++at_;
    if (!read_template_headers()) return nowhere;
    made_.specifiers = at_;
    const Position lead = syntax_.after_attributes(at_);
    switch (text_[lead]) {
      case Word::semicolon:
        return finish(lead == at_ ? Kind::empty : Kind::unparsed);
      case Word::static_assert_:
        return finish(Kind::assertion);
      case Word::access:
        made_.kind = Kind::access_label;
        return text_[at_ + 1] == Word::colon ? at_ + 2 : nowhere;
      case Word::concept_:
        take_name(at_ + 1);
        return finish(Kind::concept_definition);
      case Word::using_:
        return read_using(lead + 1);
      case Word::namespace_:
        return read_namespace(lead + 1);
      default:
        break;
    }
    if (text_[at_] == Word::inline_ && text_[at_ + 1] == Word::namespace_) return read_namespace(at_ + 2);
    if (text_[at_] == Word::extern_ && text_[at_ + 1] == Word::string && text_[at_ + 2] == Word::open_brace) {
      made_.traits.c_linkage = text_.spelling(at_ + 1) == "\"C\"";
      return open_block(Kind::linkage_block, at_ + 2);
    }
    return parse_simple_declaration(index_, result_);
  }

 private:
  void take_name(Position at) {
    made_.name = is_identifier(text_[at]) ? text_[at] : Word::end;
    made_.name_at = at;
  }

  Position finish(Kind kind) {
    made_.kind = kind;
    Position at = at_;
    while (text_[at] != Word::semicolon) {
      if (text_[at] == Word::end || is_closer(text_[at])) return nowhere;
      at = text_.step(at);
    }
    return at + 1;
  }

  Position open_block(Kind kind, Position brace) {
    made_.kind = kind;
    made_.brace = brace;
    return text_.step(brace);
  }

  bool read_template_headers() {
    if (text_[at_] == Word::extern_ && text_[at_ + 1] == Word::string && text_[at_ + 2] == Word::template_) at_ += 2;
    if (text_[at_] == Word::extern_ && text_[at_ + 1] == Word::template_) {
      made_.traits.is_extern = true;
      ++at_;
    }
    while (text_[at_] == Word::template_) {
      if (text_[++at_] != Word::less) {
        made_.traits.instantiation = true;
        return true;
      }
      note_template_template_parameters();
      const Position end = syntax_.after_arguments(at_);
      if (end == nowhere) return false;
      add_template_parameters({at_ + 1, end - 1});
      at_ = text_[end] == Word::requires_ ? syntax_.after_constraint(end + 1) : end;
      if (at_ == nowhere) return false;
    }
    return true;
  }

  // In `template <template <class> class F, class = F<int>>` the end of the header depends on what F is.
  void note_template_template_parameters() {
    for (Position at = at_; at < at_ + longest_template_header; at = text_.step(at)) {
      const Word word = text_[at];
      if (word == Word::end || word == Word::semicolon || word == Word::open_brace || is_closer(word)) return;
      const bool continues = text_[at + 3] == Word::comma || text_[at + 3] == Word::assign;
      const bool is_keyword = text_[at + 1] == Word::class_ || text_[at + 1] == Word::typename_;
      if (word == Word::greater && is_keyword && is_identifier(text_[at + 2]) && continues) {
        index_.words[text_[at + 2]].is_template = true;
      }
    }
  }

  void add_template_parameters(Range list) {
    const std::vector<Parameter> parameters = syntax_.template_parameters(list);
    made_.traits.specialization |= parameters.empty();
    made_.traits.templated |= !parameters.empty();
    made_.own_template_parameters = static_cast<std::uint32_t>(parameters.size());
    for (const Parameter& parameter : parameters) {
      const Word name = text_[parameter.name];
      const bool is_template = text_[parameter.text.begin] == Word::template_;
      if (is_template && name != Word::end) index_.words[name].is_template = true;
      index_.template_parameters.push_back({name, parameter.name, is_template, parameter.has_default});
      ++made_.template_parameters.end;
    }
  }

  Position read_using(Position at) {
    if (text_[at] == Word::namespace_) {
      made_.type = {at + 1, finish(Kind::using_directive) - 1};
      return finish(Kind::using_directive);
    }
    const Position after_name = syntax_.after_attributes(at + 1);
    if (is_identifier(text_[at]) && text_[after_name] == Word::assign) {
      take_name(at);
      made_.type = {after_name + 1, finish(Kind::alias) - 1};
      return finish(Kind::alias);
    }
    const std::optional<Name> name = syntax_.name(text_[at] == Word::typename_ ? at + 1 : at);
    if (!name) return nowhere;
    const Position end = syntax_.after_attributes(name->text.end);
    if (name->word != Word::conversion && text_[end] != Word::semicolon && text_[end] != Word::ellipsis) return nowhere;
    made_.name = name->word;
    made_.type = name->text;
    return finish(Kind::using_declaration);
  }

  Position read_namespace(Position at) {
    at = syntax_.after_attributes(at);
    if (is_identifier(text_[at]) && text_[at + 1] == Word::assign) {
      take_name(at);
      made_.type = {at + 2, finish(Kind::namespace_alias) - 1};
      return finish(Kind::namespace_alias);
    }
    made_.type.begin = at;
    while (is_identifier(text_[at]) || text_[at] == Word::scope || text_[at] == Word::inline_) ++at;
    made_.type.end = at;
    at = syntax_.after_attributes(at);
    return text_[at] == Word::open_brace ? open_block(Kind::namespace_block, at) : nowhere;
  }

  Index& index_;
  const Text& text_;
  ParsedDeclaration& result_;
  Declaration& made_;
  Syntax syntax_;
  Position at_ = 0;
};

Position end_of_unparsed(const Text& text, Position at) {
  for (;; at = text.step(at)) {
    const Word word = text[at];
    if (word == Word::end || is_closer(word)) return at;
    if (word == Word::semicolon || word == Word::open_brace) return text.step(at);
  }
}

}  // namespace

ParsedDeclaration parse_declaration(Index& index, DeclarationId parent, Position begin) {
  Declaration blank{.text = {begin, begin}, .specifiers = begin, .parent = parent};
  const auto first_parameter = static_cast<Position>(index.template_parameters.size());
  blank.template_parameters = {first_parameter, first_parameter};
  if (parent != none) {
    const Declaration& outer = index.declarations[parent];
    blank.context = outer.inner;
    blank.traits.templated = outer.traits.templated;
    blank.traits.c_linkage = outer.traits.c_linkage && outer.is_block();
  }
  ParsedDeclaration result{blank, {}};
  Position end = Parser(index, result).run();
  if (end == nowhere) {
    result = {blank, {}};
    end = end_of_unparsed(index.text, begin);
  }
  result.declaration.text.end = end;
  return result;
}

}  // namespace fatwood::slicer
