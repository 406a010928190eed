#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fatwood::slicer {

// The tokens and declarations of the headers that a view opens with.
struct SavedIndex {
  // Of the view, in order: whole lines, with nothing but line markers before and between them.
  std::vector<std::string_view> pieces;
  // What save_index gave for equal pieces and roots, at an address that is a multiple of 8. Empty if there is none.
  std::string_view bytes;
  std::shared_ptr<const void> owner;  // of the bytes
};

// Empty if the pieces do not end between two declarations.
[[nodiscard]] std::string save_index(std::string_view view, std::span<const std::string_view> pieces,
                                     std::span<const std::string> library_roots);

}  // namespace fatwood::slicer
