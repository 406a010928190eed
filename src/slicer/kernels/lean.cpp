#include "slicer/kernels/lean.h"

#include <algorithm>

#include "base/cpp_text.h"
#include "slicer/emit/tags.h"
#include "slicer/kernels/definitions.h"

namespace fatwood::slicer {
namespace {

// Host code that is still there, as in a class, would have templates instantiated.
std::vector<Cut> without_launchers(const KeptText& kept) {
  const Index& index = kept.index;
  PerWord<std::uint8_t> is_for_device(index.text.words());
  for (const Declaration& declaration : index.declarations) {
    if (declaration.traits.is_kernel || declaration.traits.on_device) is_for_device[declaration.name] = 1;
  }
  std::vector<Cut> cuts(kept.cuts.begin(), kept.cuts.end());
  for (const Declaration& function : index.declarations) {
    const Traits& traits = function.traits;
    if (function.kind != Kind::function || !kept.has(function.text.end - 1)) continue;
    if (traits.instantiation && !traits.is_extern && is_for_device[function.name] == 0) {
      cuts.push_back({function.text});
    } else if (function.has_body() && !traits.templated && !traits.is_kernel && is_identifier(function.name) &&
               !device_can_see_body(index, function)) {
      cuts.push_back({{function.tail, function.text.end}, "{ for (;;) {} }"});
    }
  }
  std::ranges::stable_sort(cuts, {}, [](const Cut& cut) { return cut.tokens.begin; });
  return cuts;
}

}  // namespace

std::vector<Cut> lean_cuts(const Index& index, std::span<const DeclarationId> roots,
                           std::span<const std::string> addresses, std::span<const std::string> variables) {
  PerWord<std::uint8_t> is_spelled(index.text.words());
  for (std::string_view address : addresses) {
    while (!address.empty()) is_spelled[index.text.words().find(take_token(address))] = 1;
  }
  PerWord<std::uint8_t> is_variable(index.text.words());
  for (std::string_view name : variables) {
    while (!name.empty()) is_variable[index.text.words().find(take_token(name))] = 1;
  }
  Marker marker(index, {.cuda = true, .device = true, .launches = false, .checks = false});
  marker.stop_guessing_for_device();
  for (const DeclarationId id : roots)
    marker.raise(id, index.declarations[id].has_body() ? Need::called : Need::named, {});
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    const bool is_member_value = index.is_member(declaration) && !declaration.traits.is_static &&
                                 (declaration.kind == Kind::function || declaration.kind == Kind::variable);
    const bool is_named =
        is_spelled[declaration.name] != 0 || (declaration.kind == Kind::variable && is_variable[declaration.name] != 0);
    if (is_identifier(declaration.name) && is_named && !declaration.is_block() && !is_member_value) {
      marker.raise(id, Need::named, {});
    }
  }
  marker.run();
  return without_launchers({index, cuts_for(index, marker, tagged_members(index, marker), {})});
}

}  // namespace fatwood::slicer
