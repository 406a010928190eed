#include "slicer/mark/core.h"

#include "base/text.h"

namespace fatwood::slicer {
namespace {

// In tokens. A smaller body stays where an optimiser can use it.
constexpr Position smallest_core_body = 20;

}  // namespace

std::vector<bool> core_candidates(const Index& index, Bodies& bodies) {
  const Text& text = index.text;
  std::vector<bool> in_core(index.declarations.size());
  const Word library = text.words().find("pybind11");
  for (DeclarationId top = 0; library != Word::end && top < in_core.size(); top = index.declarations[top].next) {
    const Declaration& block = index.declarations[top];
    if (block.kind != Kind::namespace_block || block.name != library) continue;
    // Others add to its namespace.
    if (!contains(text.locate(block.brace).marker->file, "/pybind11/")) continue;
    for (DeclarationId id = top + 1; id < block.next; ++id) {
      const Declaration& function = index.declarations[id];
      const Traits& traits = function.traits;
      in_core[id] = function.has_body() && function.text.end - function.tail >= smallest_core_body &&
                    !traits.templated && !traits.specialization && (!traits.is_static || index.is_member(function)) &&
                    bodies.can_go_on_a_guess(function) && !bodies.may_be_virtual(function);
    }
  }
  return in_core;
}

bool is_entry_of_core(const Index& index, const Declaration& candidate) {
  return is_listed(
      "initialize_generic dispatcher destruct add_object create_extension_module get_internals ensure_internals "
      "get_cached_module cache_completed_module raise_from",
      index.text.words().spelling(candidate.name));
}

}  // namespace fatwood::slicer
