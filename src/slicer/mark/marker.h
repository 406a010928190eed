#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "slicer/index/lookup.h"
#include "slicer/mark/bodies.h"
#include "slicer/mark/demand.h"
#include "slicer/mark/gates.h"
#include "slicer/mark/scanner.h"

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
  Cause kept;
  Cause used;
};

// Works out how much of each declaration one view needs, starting from the user's text.
class Marker {
 public:
  Marker(const Index& index, bool cuda);
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;

  // These take effect at the next run().
  void raise(DeclarationId id, Need need, Cause cause);
  // By body_key: wherever such a function is named, or right away.
  void keep_bodies(std::span<const std::string> keys) { kept_bodies_.insert(keys.begin(), keys.end()); }
  void restore_bodies(std::span<const std::string> keys);
  void keep_all_bodies();

  void run();

  [[nodiscard]] const Mark& operator[](DeclarationId id) const { return marks_[id]; }
  // The declarations whose need has risen since the last call.
  std::vector<DeclarationId> take_raised() { return std::exchange(raised_, {}); }

 private:
  struct Offer {
    Need need = Need::nothing;
    ArgumentCounts counts = 0;
    Cause kept;
    Cause used;

    void add(Need more, ArgumentCounts more_counts, Cause more_kept, Cause more_used);
    void add(Need more, const Want& want, std::string_view how);
  };

  void drain();
  void reconsider_word(Word name);
  void reconsider_symbol(SymbolId id);
  void reconsider_friend(DeclarationId id);
  [[nodiscard]] Offer offer_for(SymbolId id);
  void add_membership(const Declaration& member, DeclarationId owner, Offer& offer);
  // Returns whether a gate holds the declaration below the offer.
  bool accept(DeclarationId id, const Offer& offer, bool holds_place);
  void hold_place(DeclarationId id, Cause cause);
  [[nodiscard]] bool takes(const Declaration& function, ArgumentCounts counts) const;
  [[nodiscard]] bool is_asked_for(const Declaration& function) const;

  void process(DeclarationId id);
  void keep_surroundings(DeclarationId id);
  void process_function(DeclarationId id);
  void process_class(DeclarationId id);
  void open_class(DeclarationId id);
  void note_virtual_table(DeclarationId id);
  void use_whole_class(SymbolId symbol, DeclarationId by);
  void reach(ScopeId first);

  const Index& index_;
  Lookup lookup_;
  Demand demand_;
  Scanner scanner_;
  Bodies bodies_;
  std::vector<Need> types_;
  Gates gates_;

  std::vector<Mark> marks_;
  std::vector<Need> processed_;
  std::vector<DeclarationId> pending_;
  std::vector<DeclarationId> raised_;
  std::vector<bool> reached_;  // namespaces whose functions an argument or an operator can find
  PerWord<std::vector<SymbolId>> live_members_;
  PerWord<std::vector<DeclarationId>> live_friends_;
  std::unordered_set<SymbolId> gated_symbols_;
  std::unordered_set<Word> gated_friends_;
  std::vector<DeclarationId> gated_assertions_;
  std::unordered_set<DeclarationId> open_classes_;
  std::unordered_set<DeclarationId> emitted_tables_;  // classes whose virtual functions the object is likely to list
  std::unordered_set<DeclarationId> whole_classes_;
  std::unordered_set<std::string> kept_bodies_;
  bool keeps_all_bodies_ = false;
};

}  // namespace fatwood::slicer
