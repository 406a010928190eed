#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "slicer/guess/catalogue.h"
#include "slicer/guess/passage.h"
#include "slicer/index/sparse_table.h"

namespace fatwood::slicer {

// The sum of the ways in which some code uses a name.
struct Use {
  Call call{.counts = 0};
  Grade grade = Grade::absent;
  ArgumentCounts runs = 0;  // the calls that are evaluated
  DeclarationId by = none;
  bool decays = false;

  // Returns whether the other adds anything.
  bool add(const Use& other);
  [[nodiscard]] bool empty() const { return grade == Grade::absent; }
};

// Which classes a name that is looked up by its word may belong to.
enum class Breadth : std::uint8_t { standard_classes, all_classes };

// The classes that some code can get hold of, and the functions that its names mean given just those classes.
class Context {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_type(const Context& context, SymbolId type, const Use& use) = 0;
    virtual void on_call(DeclarationId function_or_variable, const Use& use) = 0;
    // Whether code of this context is likely to apply the operator to the class.
    [[nodiscard]] virtual bool applies(const Context& context, DeclarationId function, SymbolId operand) const = 0;
  };
  struct Tools {
    const Index& index;
    const Catalogue& catalogue;
    Gates& gates;
    Passages& passages;
    Listener& listener;
  };

  // The classes of `outer`, if there is one, count too in choosing specialisations.
  Context(const Tools& tools, const Context* outer);

  void clear();

  // These take effect at the next settle().
  void add(const Reference& reference, const Use& use, Breadth breadth = Breadth::all_classes);
  void add_operators(const Passage& code, DeclarationId by, Breadth breadth = Breadth::all_classes);
  void add_generic_operators(const Operators& operators, DeclarationId by);
  void add_symbol(SymbolId symbol, const Use& use);
  void add_type_of(DeclarationId id, const Use& use);
  // The class that the code is a member of.
  void add_own_class(DeclarationId definition, DeclarationId by);

  // Returns whether there was anything to do.
  bool settle();

  [[nodiscard]] bool has(SymbolId type) const { return types_.get(type) != Grade::absent; }
  // Whether a name has found a declaration that fits.
  [[nodiscard]] bool has_resolved(Word name) const { return words_.get(static_cast<std::size_t>(name)).resolved; }
  // Whether nothing speaks against this class, or the classes around this declaration, being the chosen specialisation.
  [[nodiscard]] bool is_chosen(DeclarationId id);

 private:
  struct WordUses {
    std::array<Use, 2> as_member;  // by Breadth
    std::array<Use, 2> by_arguments;
    bool resolved = false;
  };
  struct DeclarationState {
    Grade imported = Grade::absent;
    bool is_open = false;  // a class definition whose members names can find
  };
  struct Candidate {
    DeclarationId id = none;
    SymbolId symbol = none;
    Use use;
    SymbolId operand = none;  // for an operator, the class that brings it
    bool by_arguments = false;
  };

  void add_member_word(Word name, const Use& use, Breadth breadth);
  void add_free_word(Word name, const Use& use, Breadth breadth);
  void add_type(SymbolId type, const Use& use);
  void open(DeclarationId definition);
  void offer(SymbolId symbol, const Use& use, SymbolId operand = none, bool by_arguments = false);
  void offer_member(SymbolId symbol, const Use& use);
  [[nodiscard]] Use sum(const std::array<Use, 2>& uses, ScopeId scope) const;
  [[nodiscard]] bool has_all_in(const Passage& passage, int depth);
  [[nodiscard]] bool fits(const Candidate& candidate);
  [[nodiscard]] bool has_exact_rival(const Candidate& candidate);
  void take(const Candidate& candidate);

  Tools tools_;
  const Index& index_;
  const Context* outer_;
  SparseTable<Grade> types_;
  SparseTable<Use> symbols_;
  SparseTable<WordUses> words_;
  SparseTable<DeclarationState> declarations_;
  SparseTable<bool> homes_;  // the namespaces of its classes
  bool has_types_ = false;
  bool fills_containers_ = false;  // `v.emplace_back(a, b)` and `v.push_back({a, b})` make an element without its name
  std::vector<ScopeId> open_;
  std::vector<Candidate> pending_;
  std::vector<Candidate> waiting_;
};

// Whether a call with one of these numbers of arguments can mean the function.
[[nodiscard]] bool takes(const Index& index, const Declaration& function, ArgumentCounts counts);

}  // namespace fatwood::slicer
