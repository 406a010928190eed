#pragma once

#include <unordered_map>
#include <vector>

#include "slicer/index/index.h"
#include "slicer/index/syntax.h"

namespace fatwood::slicer {

// What a name may mean. The compiler's choice is among the symbols, unless `maybe_member` says that it could also be a
// member of a class that cannot be told from the text.
struct Found {
  std::vector<SymbolId> symbols;
  bool maybe_member = false;
  bool is_member = false;  // certainly, so no argument-dependent lookup follows
};

// What a name before `::` may mean.
struct Scopes {
  std::vector<ScopeId> list;
  bool maybe_other_class = false;
};

struct Site {
  ScopeId scope = global_scope;
  Position at = 0;
  bool sees_whole_class = false;  // as a member's body does
  bool in_doubt = false;          // the classes around it are not known for certain
};

// Name lookup that errs only towards finding more.
class Lookup {
 public:
  explicit Lookup(const Index& index) : index_(index) {}

  [[nodiscard]] Found unqualified(Word name, const Site& site, bool types_only);
  [[nodiscard]] Found qualified(Word name, const Scopes& scopes);
  // A whole name that stands in a declaration, outside its body.
  [[nodiscard]] Found resolve(const Declaration& declaration, Range name);
  [[nodiscard]] Scopes scopes_of(const Found& found);

  // The one class or enumeration that a name stands for, through plain aliases if allowed, or none.
  [[nodiscard]] SymbolId type_of(const Declaration& declaration, const Name& name, bool through_aliases);
  // Whether a base of the class may have a virtual function of this name.
  [[nodiscard]] bool may_override(ScopeId scope, Word name);
  [[nodiscard]] bool may_inherit_constructors(const Declaration& member);
  [[nodiscard]] std::vector<ScopeId> bases_of(ScopeId scope);
  // A namespace, and those that its directives and inline namespaces make visible in it. Sorted.
  [[nodiscard]] const std::vector<ScopeId>& visible_in(ScopeId space);
  [[nodiscard]] ScopeId lexical_scope(const Declaration& declaration) const;

 private:
  struct Ancestor {
    ScopeId scope;
    bool certain;    // no specialisation can take its place
    bool dependent;  // unqualified lookup passes it by
  };
  struct Ancestry {
    std::vector<Ancestor> list;
    bool has_unknown = false;
    bool has_unknown_nondependent = false;
  };

  const Ancestry& ancestry(ScopeId scope);
  void add_base(const Declaration& derived, Range base, Ancestry& result);
  bool search_class(Word name, ScopeId scope, const Site& site, bool types_only, Found& found);
  void search_namespace(Word name, ScopeId space, Found& found);
  void add_scopes(SymbolId symbol, Scopes& scopes);
  Found resolve_alias(const Declaration& alias);

  const Index& index_;
  std::unordered_map<ScopeId, Ancestry> ancestries_;
  std::unordered_map<ScopeId, std::vector<ScopeId>> visible_;
  std::size_t nominations_seen_ = 0;
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace fatwood::slicer
