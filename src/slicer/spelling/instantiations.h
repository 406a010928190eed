#pragma once

#include <set>
#include <utility>
#include <vector>

#include "slicer/scan/scanner.h"

namespace fatwood::slicer {

// Follows the templates that a compiler may instantiate while it reads some text. Bodies wait for the end of the file,
// unless they give a type or a constant.
class Instantiations {
 public:
  Instantiations(const Index& index, Lookup& lookup);

  // Forgets the text that it has been given.
  void clear();

  // Whether a part of a declaration names the template, or leads to another that does.
  [[nodiscard]] bool may_lead_to(Word name, DeclarationId id, Range range);

 private:
  void follow(const Reference& reference, DeclarationId reader);
  [[nodiscard]] bool can_be_chosen(const Declaration& declaration) const;
  void instantiate(DeclarationId id);

  const Index& index_;
  Lookup& lookup_;
  Scanner scanner_;
  PerWord<std::vector<DeclarationId>> templates_;  // but for the members of templates, which come with their class
  std::vector<DeclarationId> operators_;
  std::set<DeclarationId> seen_;
  std::set<Word> classes_;
  std::vector<DeclarationId> waiting_;  // named, and perhaps for a class that has not been met
  std::vector<std::pair<DeclarationId, Range>> pending_;
};

}  // namespace fatwood::slicer
