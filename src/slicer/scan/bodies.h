#pragma once

#include <string>
#include <unordered_map>

#include "slicer/index/lookup.h"

namespace fatwood::slicer {

// Which bodies can go so that a wrong guess shows as an undefined symbol, and never as another program.
class Bodies {
 public:
  Bodies(const Index& index, Lookup& lookup, bool for_amd_device)
      : index_(index), lookup_(lookup), for_amd_device_(for_amd_device) {}

  // Whether the function is virtual, by its own word or by overriding.
  [[nodiscard]] bool may_be_virtual(const Declaration& function);
  // Whether an attribute on any declaration of its name, such as `constructor`, calls it.
  [[nodiscard]] bool is_called_unnamed(const Declaration& function);
  // For a function that no call can select.
  [[nodiscard]] bool can_go_if_never_chosen(const Declaration& function);
  // For a function that is probably not called.
  [[nodiscard]] bool can_go_on_a_guess(const Declaration& function);

 private:
  struct OverloadFacts {
    bool has_virtual = false;
    bool has_unnamed_effect = false;
    bool needs_bodies = false;
  };

  OverloadFacts facts_of(const Declaration& function);

  const Index& index_;
  Lookup& lookup_;
  bool for_amd_device_;
  std::unordered_map<SymbolId, OverloadFacts> facts_;
};

// A name for a function's body that holds from one text to the next. Overloads of one length share it.
[[nodiscard]] std::string body_key(const Index& index, const Declaration& function);

}  // namespace fatwood::slicer
