#include "slicer/mark/core.h"

#include "base/text.h"

namespace fatwood::slicer {
namespace {

// In tokens. A smaller body stays where an optimiser can use it.
constexpr Position smallest_core_body = 20;

// A core is linked as a whole, so this one has nothing that a file could want by itself: its code would then refer to
// more of torch's libraries.
bool is_torchs_core(const Index& index, const Declaration& function) {
  constexpr std::uint8_t most_arguments = 3;
  return function.least_arguments == 1 && function.most_arguments == most_arguments &&
         index.text.words().spelling(function.name) == "make_variable";
}

}  // namespace

std::vector<bool> core_candidates(const Index& index, Bodies& bodies, CoreKind kind) {
  const Text& text = index.text;
  std::vector<bool> in_core(index.declarations.size());
  if (kind == CoreKind::none) return in_core;
  const std::string name = kind == CoreKind::torch ? "torch" : "pybind11";
  const Word library = text.words().find(name);
  for (DeclarationId top = 0; library != Word::end && top < in_core.size(); top = index.declarations[top].next) {
    const Declaration& block = index.declarations[top];
    if (block.kind != Kind::namespace_block || index.outermost_name(block.inner) != library) continue;
    // Others add to its namespace.
    if (!contains(text.locate(block.brace).marker->file, '/' + name + '/')) continue;
    for (DeclarationId id = top + 1; id < block.next; ++id) {
      const Declaration& function = index.declarations[id];
      const Traits& traits = function.traits;
      if (!function.has_body() || (kind == CoreKind::torch && !is_torchs_core(index, function))) continue;
      in_core[id] = function.text.end - function.tail >= smallest_core_body && !traits.templated &&
                    !traits.specialization && (!traits.is_static || index.is_member(function)) &&
                    bodies.can_go_on_a_guess(function) && !bodies.may_be_virtual(function);
    }
  }
  return in_core;
}

bool is_entry_of_core(const Index& index, const Declaration& candidate) {
  return is_listed(
      "initialize_generic dispatcher destruct add_object create_extension_module get_internals ensure_internals "
      "get_cached_module cache_completed_module raise_from make_variable",
      index.text.words().spelling(candidate.name));
}

}  // namespace fatwood::slicer
