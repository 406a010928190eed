#pragma once

#include <unordered_set>
#include <utility>
#include <vector>

#include "slicer/guess/context.h"
#include "slicer/scan/bodies.h"

namespace fatwood::slicer {

// Guesses which functions the compiled code will call. Nothing here has to be right: a body too many costs time, and
// one too few shows as an undefined symbol.
//
// Most of a compiler's time goes into what ordinary inline functions instantiate, so each of those is read with just
// the classes that its own text leads to. A template can be given any class, and costs little unless it is
// instantiated, so all templates share one context that has every class met so far.
class Guess : Context::Listener {
 public:
  Guess(const Index& index, Lookup& lookup, Scanner& scanner, Gates& gates, Bodies& bodies);

  // For a view whose host code is thrown away: no host function of a library is thought to run, until this is undone.
  void skip_host_code(bool skips);

  // Every device function keeps its body, so what only they call need not be guessed.
  void skip_device_code() { skips_device_code_ = true; }
  // It comes to that by itself at a library's kernel template.
  [[nodiscard]] bool skips_device_code() const { return skips_device_code_; }

  // An optimiser that sees `delete p` tries the destructor of p's own class in line, and that brings its virtual table.
  void expect_devirtualising() { devirtualises_ = true; }

  // For a function whose body is compiled from another text.
  void leave_unread(DeclarationId id) { unread_[id] = true; }

  // These take effect at the next settle().
  void assume_runs(DeclarationId id) { run(id, none); }
  void assume_used(SymbolId symbol);
  // For a function that was guessed wrong: the objects of its class were probably overlooked too.
  void correct(DeclarationId function);

  // Returns the declarations that have been found to run since the last call.
  std::vector<DeclarationId> settle();
  [[nodiscard]] bool is_settled() const { return pending_.empty() && found_.empty(); }

  [[nodiscard]] bool skips(DeclarationId id);
  [[nodiscard]] bool runs(DeclarationId id) const { return runs_[id]; }
  // The code that was first seen to reach it; none if that was assumed.
  [[nodiscard]] DeclarationId caller_of(DeclarationId id) const { return callers_[id]; }

 private:
  struct Lifetime {
    DeclarationId id = none;  // a class definition, or one of its special members
    SymbolId type = none;
    Grade grade = Grade::absent;
    DeclarationId by = none;
  };

  void on_type(const Context& context, SymbolId type, const Use& use) override;
  void on_call(DeclarationId id, const Use& use) override;
  [[nodiscard]] bool applies(const Context& context, DeclarationId function, SymbolId operand) const override;

  void run(DeclarationId id, DeclarationId by);
  void read(DeclarationId id);
  void read_locally(DeclarationId id, const Passage& code);
  void share(DeclarationId id, const Passage& code);
  void run_whole_class(SymbolId type, DeclarationId by);

  // In lifetimes.cpp.
  void raise_grade(SymbolId type, Grade grade, DeclarationId by);
  bool settle_lifetimes();
  void begin_lifetime(const Lifetime& lifetime);
  void add_special_members(const Lifetime& lifetime, Word name);
  [[nodiscard]] bool is_implied(const Lifetime& special_member);
  [[nodiscard]] const Declaration* destructor_of(const Declaration& definition) const;
  [[nodiscard]] bool is_destroyed_in_line(const Declaration& definition);
  void run_virtual_table(const Lifetime& lifetime);

  const Index& index_;
  Lookup& lookup_;
  Gates& gates_;
  Bodies& bodies_;
  Catalogue catalogue_;
  Passages passages_;
  Context shared_;   // of all templates, and of the standard library
  Context local_;    // of the declaration that is being read
  Context objects_;  // the types of data members, which have a lifetime though no code names them

  std::vector<bool> runs_;
  std::vector<bool> unread_;
  LargeVector<DeclarationId> callers_;
  std::vector<DeclarationId> pending_;
  std::vector<DeclarationId> found_;
  bool devirtualises_ = false;
  bool skips_host_code_ = false;
  std::vector<std::pair<DeclarationId, DeclarationId>> skipped_;  // with their callers
  bool skips_device_code_ = false;
  DeclarationId reading_ = none;
  Operators generic_operators_;
  std::vector<Grade> grades_;     // by symbol
  std::vector<bool> computed_;    // classes that the user's code handles, and may have templates do arithmetic on
  std::vector<SymbolId> users_;   // the first of those
  DeclarationId first_tried_;     // of the templates that are read with them
  bool computes_on_all_ = false;  // a library's device templates run, and bring numbers of their own
  std::vector<Lifetime> lifetimes_;
  std::unordered_set<DeclarationId> braced_;
  std::unordered_set<ScopeId> tables_;
};

}  // namespace fatwood::slicer
