#include "slicer/emit/tags.h"

#include <algorithm>
#include <set>
#include <utility>

namespace fatwood::slicer {

std::vector<bool> tagged_members(const Index& index, const Marker& marks) {
  const auto is_live_member = [&](DeclarationId id) {
    const Declaration& function = index.declarations[id];
    return marks[id].need >= Need::named && function.kind == Kind::function && index.is_member(function) &&
           function.symbol != none;
  };
  const auto name_of = [&](const Declaration& function) {
    return std::pair(index.scopes[function.context].name, function.name);
  };
  std::set<std::pair<Word, Word>> exported;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& function = index.declarations[id];
    if (is_live_member(id) && !function.has_body() && !function.traits.initialized) exported.insert(name_of(function));
  }
  std::vector<bool> tagged(index.declarations.size());
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& function = index.declarations[id];
    if (!function.has_body() || marks[id].has_body || marks.is_in_core(id) || !is_live_member(id) ||
        !exported.contains(name_of(function))) {
      continue;
    }
    // The tag would also rename a specialisation of the member, and whatever takes its address as a template argument.
    const auto stands_outside = [&](DeclarationId other) {
      const Traits& traits = index.declarations[other].traits;
      return traits.instantiation || (index.declarations[other].is_qualified() && traits.specialization);
    };
    tagged[id] = !marks[id].is_virtual && !marks.may_have_address_taken(function) &&
                 std::ranges::none_of(index.symbols[function.symbol].declarations, stands_outside);
  }
  return tagged;
}

}  // namespace fatwood::slicer
