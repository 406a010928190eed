#pragma once

#include <functional>
#include <span>
#include <vector>

#include "slicer/index/index.h"

namespace fatwood::slicer {

// The text that may make a compiler instantiate something, even if that text is never used.
//
// Text can instantiate a template only if it spells the template's name, or that of a declaration which passes it on:
// another template, an alias, a class, a variable, or a function that has it in its signature. The search goes by
// words and not by lookup, and so errs towards finding more.
struct Dependents {
  std::vector<DeclarationId> list;
  std::vector<DeclarationId> passing_on;  // those of the list through which other text can instantiate it
  bool is_open = false;                   // any text may, as through `template <class T> operator+(T, T)`
};

// The part of a declaration to search, without its members. Empty to pass it by.
using TextToSearch = std::function<Range(DeclarationId)>;

// The seeds are on the list. Of the names and the kernels, only the uses are. Text before a kernel's declaration can
// use it only in a launch, so one may be called `k` or `kernel`.
[[nodiscard]] Dependents dependents_of(const Index& index, std::span<const DeclarationId> seeds,
                                       std::span<const Word> names, const TextToSearch& text_of,
                                       std::span<const DeclarationId> kernels = {});

}  // namespace fatwood::slicer
