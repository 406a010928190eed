#pragma once

#include <set>
#include <span>
#include <string>

#include "slicer/view.h"

namespace fatwood::slicer {

// Adds the key of each definition that the view lost and that one of the mangled symbols may stand for. It may add too
// many, which costs a compile; it must never miss one.
void add_missing_bodies(IndexedView& view, std::span<const std::string> symbols, std::span<const DeclarationId> linked,
                        std::set<std::string>& keys);

// Whether no function with the name of the mangled symbol has lost its body. False if the symbol cannot be read.
[[nodiscard]] bool has_all_definitions(const IndexedView& view, const std::string& mangled);

}  // namespace fatwood::slicer
