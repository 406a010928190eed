#include "slicer/mark/launches.h"

#include <utility>

namespace fatwood::slicer {
namespace {

bool is_on_device_and_known_to_host(const Declaration& declaration) {
  const Traits& traits = declaration.traits;
  return traits.is_kernel || (declaration.kind == Kind::variable && traits.on_device && !traits.is_constexpr);
}

// A compiler emits these whether or not anything names them.
bool is_always_emitted(const Index& index, const Declaration& declaration) {
  const Traits& traits = declaration.traits;
  return !traits.templated && !traits.is_static && !traits.is_inline && !traits.is_const &&
         !index.scopes[declaration.context].is_unnamed;
}

}  // namespace

bool library_may_launch(const Index& index, const Marker& marks) {
  const Text& text = index.text;
  PerWord<std::uint8_t> launches(text.words());
  std::vector<Word> pending;
  const auto add = [&](Word name) {
    if (is_identifier(name) && std::exchange(launches[name], 1) == 0) pending.push_back(name);
  };
  PerWord<std::vector<DeclarationId>> spelled_by(text.words());
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    if (marks[id].need < Need::named || declaration.is_block()) continue;
    if (declaration.kind == Kind::unparsed) return true;
    if (is_on_device_and_known_to_host(declaration) && !is_always_emitted(index, declaration)) add(declaration.name);
    // Device code keeps its bodies in every view.
    const Traits& traits = declaration.traits;
    if (declaration.kind == Kind::function && (traits.is_kernel || (traits.on_device && !traits.on_host))) continue;
    const bool is_stripped = declaration.has_body() && !marks[id].has_body;
    const Position end = declaration.inner != none ? declaration.brace
                         : is_stripped             ? declaration.tail
                                                   : declaration.text.end;
    for (Position at = declaration.text.begin; at < end; ++at) {
      if (!is_identifier(text[at]) || at == declaration.name_at) continue;
      std::vector<DeclarationId>& list = spelled_by[text[at]];
      if (list.empty() || list.back() != id) list.push_back(id);
    }
  }
  while (!pending.empty()) {
    const Word name = pending.back();
    pending.pop_back();
    for (const DeclarationId id : spelled_by[name]) {
      const Declaration& declaration = index.declarations[id];
      // A library can call a member, an operator or a lambda without spelling its name.
      const bool has_plain_name = declaration.kind == Kind::function && !index.scopes[declaration.context].is_class &&
                                  is_identifier(declaration.name) && !is_operator_name(declaration.name);
      if (!declaration.traits.user || has_generic_lambda(text, declaration.text)) return true;
      if (declaration.traits.templated && !has_plain_name) return true;
      if (declaration.traits.templated) add(declaration.name);
    }
  }
  return false;
}

}  // namespace fatwood::slicer
