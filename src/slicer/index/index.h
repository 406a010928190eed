#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "slicer/index/id_list.h"
#include "slicer/text/text.h"

namespace fatwood::slicer {

using DeclarationId = std::uint32_t;
using ScopeId = std::uint32_t;
using SymbolId = std::uint32_t;
inline constexpr std::uint32_t none = nowhere;
inline constexpr ScopeId global_scope = 0;

enum class Kind : std::uint8_t {
  namespace_block,
  linkage_block,
  class_definition,
  class_declaration,
  enumeration,
  function,
  variable,
  alias,
  concept_definition,
  using_declaration,
  using_directive,
  namespace_alias,
  assertion,
  deduction_guide,
  friend_class,
  access_label,
  empty,
  unparsed,
};

struct Traits {
  bool user : 1 = false;
  bool templated : 1 = false;       // a template, or inside one
  bool specialization : 1 = false;  // partial or explicit
  bool instantiation : 1 = false;   // `template ...;` and `extern template ...;`
  bool is_static : 1 = false;
  bool is_extern : 1 = false;
  bool is_inline : 1 = false;
  bool is_constexpr : 1 = false;
  bool is_const : 1 = false;
  bool is_virtual : 1 = false;  // says so; an overrider need not
  bool is_explicit : 1 = false;
  bool is_friend : 1 = false;
  bool is_typedef : 1 = false;
  bool c_linkage : 1 = false;
  bool deduced_type : 1 = false;
  bool indirect : 1 = false;       // its declarator makes a pointer or a reference
  bool initialized : 1 = false;    // also `= default`, `= delete` and `= 0`
  bool may_be_object : 1 = false;  // reads as a function declaration, and as a variable with arguments
  bool compound : 1 = false;       // declares several things, so it is kept in one piece
  bool acts_unnamed : 1 = false;   // an attribute, label or pragma gives it an effect of its own
  bool needs_body : 1 = false;     // without the body it would mean something else
  bool on_device : 1 = false;
  bool on_host : 1 = false;  // says so
  bool is_kernel : 1 = false;
  bool may_inherit_constructors : 1 = false;
  bool owner_in_doubt : 1 = false;  // `context` is one of several scopes that its qualifier may mean
};

struct TemplateParameter {
  Word name = Word::end;  // Word::end if it has none
  Position at = nowhere;
  bool is_template = false;
  bool has_default = false;
};

inline constexpr std::uint8_t any_number = 255;

struct Declaration {
  Kind kind = Kind::unparsed;
  std::uint8_t least_arguments = 0;
  std::uint8_t most_arguments = 0;
  Traits traits;
  Word name = Word::end;
  Position name_at = nowhere;

  Range text;
  Position specifiers = 0;   // the first token after the template headers
  Range type;                // the type specifier, without cv-qualifiers
  Range qualifier;           // `A<T>::B::` before the name
  Range arguments;           // between the angle brackets after the name
  Range parameters;          // between a function's parentheses; a class's bases; a variable's initialiser
  Position tail = nowhere;   // where a function's body or initialisers begin, or a class's head can end
  Position brace = nowhere;  // the `{` of a block, class or enumeration

  // Declarations are numbered in the order of the text, so the members of one are those before its `next`.
  DeclarationId parent = none;
  DeclarationId next = none;
  ScopeId context = global_scope;  // where its names are looked up
  ScopeId inner = none;
  SymbolId symbol = none;  // the first that it declares

  Range template_parameters;                  // in Index::template_parameters
  std::uint32_t own_template_parameters = 0;  // how many of the last ones belong to its innermost header

  [[nodiscard]] bool has_body() const { return kind == Kind::function && tail != nowhere; }
  [[nodiscard]] bool is_qualified() const { return !qualifier.empty(); }
  // Without its members.
  [[nodiscard]] Range own_text() const { return inner == none ? text : Range{text.begin, brace}; }
  [[nodiscard]] bool is_block() const { return kind == Kind::namespace_block || kind == Kind::linkage_block; }
};

// A namespace, with all its blocks, or one definition of a class: each specialisation has a scope of its own.
struct Scope {
  ScopeId parent = none;
  DeclarationId declaration = none;  // a namespace's first block
  Word name = Word::end;
  bool is_class = false;
  bool is_inline = false;
  bool is_unnamed = false;  // an unnamed namespace, or inside one
  bool has_unparsed = false;
  std::uint16_t depth = 0;  // of a namespace
  IdList nominated;         // by using-directives, and by being inline or unnamed
  IdList symbols;
};

// All that one scope declares under one name.
struct Symbol {
  ScopeId scope = global_scope;
  Word name = Word::end;
  Position visible_from = 0;
  ScopeId space = none;  // if it is a namespace
  bool is_type = false;  // or a namespace
  bool is_function = false;
  bool is_value = false;
  bool is_borrowed = false;  // by a using-declaration
  IdList declarations;
};

struct WordFacts {
  bool is_template = false;
  bool is_computed = false;  // names an alias template, a variable template or a concept
  bool is_class = false;
  bool is_virtual = false;
  bool may_be_value = false;  // names a variable
  // A function of this name is declared __device__ where that joins no symbol: as a friend, in a body, or for C.
  bool has_stray_device_declaration = false;
  IdList in_namespaces;
};

// The declarations of one text, with their scopes.
struct Index {
  // With the declarations of the text's saved tokens, if it has any.
  Index(const Text& source, ArrayReader* saved);

  void save(ArrayWriter& writer) const;

  [[nodiscard]] SymbolId find(ScopeId scope, Word name) const;
  SymbolId declare(ScopeId scope, Word name, DeclarationId declaration);

  [[nodiscard]] bool is_member(const Declaration& declaration) const {
    return declaration.parent != none && declarations[declaration.parent].kind == Kind::class_definition;
  }
  // The declaration itself, or the outermost class that it stands in.
  [[nodiscard]] DeclarationId outermost(DeclarationId id) const {
    while (is_member(declarations[id])) id = declarations[id].parent;
    return id;
  }
  // Of the scope around this one that lies directly in the global scope; Word::end for the global scope itself.
  [[nodiscard]] Word outermost_name(ScopeId id) const {
    while (id != global_scope && scopes[id].parent != global_scope) id = scopes[id].parent;
    return scopes[id].name;
  }
  [[nodiscard]] std::span<const TemplateParameter> parameters_of(const Declaration& declaration) const {
    const Range range = declaration.template_parameters;
    return std::span(template_parameters).subspan(range.begin, range.end - range.begin);
  }
  // The parameter that a name means inside a declaration, if it is one.
  [[nodiscard]] const TemplateParameter* template_parameter(const Declaration& declaration, Word name) const;
  // Whether it is our own code, which is never written out.
  [[nodiscard]] bool is_appended(const Declaration& declaration) const {
    return declaration.text.begin > text.all().end;
  }
  [[nodiscard]] std::string qualified_name(const Declaration& declaration) const;

  template <class Visit>
  void for_each_member(DeclarationId owner, Visit visit) const {
    for (DeclarationId id = owner + 1; id < declarations[owner].next; id = declarations[id].next) visit(id);
  }

  const Text& text;
  Extended<Declaration> declarations;
  LargeVector<Scope> scopes;
  LargeVector<Symbol> symbols;
  std::vector<TemplateParameter> template_parameters;
  PerWord<WordFacts> words;
  bool has_unparsed_virtual = false;
  std::size_t nominations = 0;  // grows with every change to a Scope::nominated

 private:
  // With room for so many more.
  void load(ArrayReader& saved, std::size_t expected);
  [[nodiscard]] std::size_t slot_for(ScopeId scope, Word name) const;

  LargeVector<SymbolId> slots_;  // a hash table, by scope and name
};

[[nodiscard]] bool is_device_attribute(const Text& text, Position at);

// Throws CannotSlice.
[[nodiscard]] Index make_index(const Text& text, ArrayReader* saved = nullptr);

}  // namespace fatwood::slicer
