#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "slicer/core_kind.h"
#include "slicer/guess/guess.h"
#include "slicer/index/lookup.h"
#include "slicer/index/sparse_table.h"
#include "slicer/mark/demand.h"
#include "slicer/mark/shells.h"
#include "slicer/scan/bodies.h"
#include "slicer/scan/gates.h"
#include "slicer/scan/scanner.h"

namespace fatwood::slicer {

// One link of the answer to "why is this kept": `how` reads as a sentence when `by`, if there is one, follows it.
struct Cause {
  DeclarationId by = none;
  std::string_view how;
};

struct Mark {
  Need need = Need::nothing;
  bool has_body = false;
  bool has_stand_in = false;  // if it is cut, a function of its name that nothing can call takes its place
  bool is_virtual = false;
  bool is_shell = false;        // while it is only mentioned
  SymbolId dead_result = none;  // of an operator that takes a shell
};

// What a view is compiled for.
struct Purpose {
  bool cuda = false;
  bool hip = false;
  bool device = false;                  // its host code is thrown away, and is left out until keep_host_code()
  bool optimised = false;               // by the host's compiler
  bool gcc = false;                     // is what compiles it in the end
  bool launches = true;                 // whether the host code that instantiates kernels stays all the same
  bool checks = true;                   // whether it has to show where the user's declarations clash with a library's
  bool is_usual = false;                // the user's text waits for take_users_text(), and its device code never counts
  CoreKind own_core = CoreKind::none;   // whose functions are its only roots
  std::span<const DeclarationId> core;  // otherwise those that are linked, and lose their bodies
};

// Works out how much of each declaration one view needs, starting from the user's text.
//
// It upholds the fact that the gates rest on: every class that an expression or a template argument of live text can
// have as its type is at least Need::named.
class Marker {
 public:
  Marker(const Index& index, const Purpose& purpose);
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;

  // These take effect at the next run().
  void raise(DeclarationId id, Need need, Cause cause);
  void assume_runs(DeclarationId id, std::string_view why) { add_root({id, why, Need::called}); }
  // By body_key: wherever such a function is named, or right away.
  void keep_bodies(std::span<const std::string> keys) { kept_bodies_.insert(keys.begin(), keys.end()); }
  void restore_bodies(std::span<const std::string> keys);
  void keep_all_bodies();
  void stop_guessing_for_device();
  void take_users_text();
  void keep_host_code();
  void keep_users_host_code();
  void keep_symbol(SymbolId id) { demand_->want_symbol(id, {Need::named}); }
  // These keep overloads that no call can choose, of one name or all, and return whether there are any.
  bool open_gates(Word name);
  bool open_all_gates() { return !std::exchange(ignores_gates_, true); }

  void run();
  // Frees most of its memory. Only the marks, the gates and the core can be asked for afterwards.
  void finish();

  [[nodiscard]] const Mark& operator[](DeclarationId id) const { return marks_[id]; }
  [[nodiscard]] Cause why_kept(DeclarationId id) const { return causes_.get(id); }
  [[nodiscard]] bool may_have_address_taken(const Declaration& function) const;
  [[nodiscard]] std::span<const Gate> gates_of(DeclarationId id) { return gates_.of(id); }
  [[nodiscard]] bool is_in_shell(const Declaration& member) const;
  [[nodiscard]] bool is_in_core(DeclarationId id) const { return in_core_[id]; }
  [[nodiscard]] const Guess& guess() const { return *guess_; }
  // The declarations whose need has risen since the last call.
  std::vector<DeclarationId> take_raised() { return std::exchange(raised_, {}); }

 private:
  struct Offer {
    Need need = Need::nothing;
    Cause cause;

    void add(Need more, Cause why);
    void add(const Want& want, Position declared, std::string_view how);
  };

  struct Root {
    DeclarationId id = none;
    std::string_view why;
    Need need = Need::named;  // Need::called keeps a function's body, whatever the guess says
  };

  [[nodiscard]] CallShape shape_for(const Declaration& declaration) const;
  void offer_roots();
  void offer_root(const Root& root);
  void add_root(const Root& root);
  void keep_what_may_clash();
  void drain();
  void follow_guess();
  void reconsider_word(Word name);
  void reconsider_symbol(SymbolId id);
  void reconsider_friend(DeclarationId id);
  [[nodiscard]] Offer offer_for(SymbolId id);
  void add_membership(const Declaration& member, DeclarationId owner, Offer& offer);
  // Returns whether a gate holds the declaration back.
  bool accept(DeclarationId id, const Offer& offer, bool holds_place);
  [[nodiscard]] bool is_ungated(DeclarationId id);
  [[nodiscard]] bool can_be_chosen(DeclarationId id);
  void hold_place(DeclarationId id, Cause cause);

  // For an operator that can be chosen. Returns whether shells will do for its dead parameters.
  bool keep_with_shells(DeclarationId id, Cause cause);
  bool keep_shell(SymbolId type, DeclarationId by);

  void process(DeclarationId id);
  void scan(DeclarationId id, Range range, std::span<const Position> mentions = {});
  void keep_surroundings(DeclarationId id);
  void process_function(DeclarationId id);
  [[nodiscard]] bool is_asked_for(const Declaration& function) const;
  void process_class(DeclarationId id);
  void keep_whole_class(SymbolId symbol, DeclarationId by, Need need);
  void keep_whole_member(SymbolId symbol, DeclarationId owner);
  void reach(ScopeId first);

  const Index& index_;
  Purpose purpose_;
  Lookup lookup_;
  Scanner scanner_;
  Bodies bodies_;
  Gates gates_;
  std::unique_ptr<Guess> guess_;
  std::unique_ptr<Demand> demand_;

  std::vector<bool> in_core_;
  LargeVector<Mark> marks_;
  SparseTable<Cause> causes_;
  std::vector<Need> processed_;
  std::vector<DeclarationId> pending_;
  std::vector<DeclarationId> raised_;
  std::vector<bool> named_types_;  // by symbol
  std::vector<bool> reached_;      // namespaces whose functions an argument or an operator can find
  PerWord<std::vector<SymbolId>> live_members_;
  PerWord<std::vector<DeclarationId>> live_friends_;
  std::unordered_set<SymbolId> gated_symbols_;
  std::unordered_set<Word> gated_friends_;
  std::unordered_set<Word> ungated_;
  std::vector<DeclarationId> gated_assertions_;
  std::vector<Root> users_roots_;               // held back from the usual code
  std::vector<Root> host_roots_;                // held back in a device's view
  std::vector<DeclarationId> host_assertions_;  // likewise
  std::unordered_set<DeclarationId> open_classes_;
  std::unordered_map<DeclarationId, Need> whole_classes_;
  std::unordered_set<std::string> kept_bodies_;
  std::unordered_map<SymbolId, std::optional<Shell>> shells_;
  Conversion conversion_ = Conversion::by_constructor;
  bool spells_types_ = false;  // a template that the device may run has __PRETTY_FUNCTION__
  bool keeps_all_bodies_ = false;
  bool keeps_device_bodies_ = false;
  bool keeps_template_bodies_ = false;
  bool ignores_gates_ = false;
};

}  // namespace fatwood::slicer
