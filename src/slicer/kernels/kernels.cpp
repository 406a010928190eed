#include "slicer/kernels/kernels.h"

#include <algorithm>
#include <set>

#include "slicer/kernels/lean.h"
#include "slicer/kernels/reach.h"

namespace fatwood::slicer {

struct Kernels::State {
  KernelReach& reach() { return known_reach ? *known_reach : known_reach.emplace(kept, positions); }

  KeptText kept;
  bool positions = false;
  std::vector<DeclarationId> definitions;
  std::vector<KernelMentions> mentions = count_mentions(kept, definitions);
  std::optional<KernelReach> known_reach;
};

Kernels::Kernels(const KeptText& kept, bool positions)
    : state_(std::make_unique<State>(State{kept, positions, kernel_definitions(kept)})) {}
Kernels::Kernels(Kernels&&) noexcept = default;
Kernels::~Kernels() = default;

std::string Kernels::why_together() const { return why_kernels_stay_together(state_->kept); }

KernelText Kernels::text() const { return take_apart(state_->kept, state_->definitions); }

KernelText Kernels::lean_text(std::span<const std::string> addresses) const {
  const Index& index = state_->kept.index;
  return take_apart({index, lean_cuts(index, state_->definitions, addresses, {})}, state_->definitions);
}

Digest Kernels::digest(std::size_t definition, std::string_view symbol) {
  return state_->reach().of(state_->definitions.at(definition), symbol).digest;
}

bool Kernels::has_state(std::size_t definition, std::string_view symbol) {
  return state_->reach().of(state_->definitions.at(definition), symbol).has_state;
}

std::size_t Kernels::weight(std::size_t definition, std::string_view symbol) {
  // What a kernel uses of libraries is not counted. A long name tells of their templates.
  constexpr std::size_t empty_body = 2;
  constexpr std::size_t in_a_library = 1000;
  constexpr std::size_t per_letter = 4;
  constexpr std::size_t usual_name = 150;
  constexpr std::size_t most = 6000;
  const DeclarationId id = state_->definitions.at(definition);
  const Declaration& kernel = state_->kept.index.declarations[id];
  if (kernel.text.end - kernel.tail == empty_body) return 0;
  const std::size_t tokens = state_->reach().of(id, symbol).device_tokens + (kernel.traits.user ? 0 : in_a_library);
  return std::min(most, tokens + per_letter * (std::max(symbol.size(), usual_name) - usual_name));
}

std::size_t Kernels::guess_weight() {
  constexpr std::size_t for_a_template = 64;
  std::size_t sum = 0;
  for (std::size_t definition = 0; definition < state_->definitions.size(); ++definition) {
    const auto [in_templates, elsewhere] = state_->mentions[definition];
    const bool is_template = state_->kept.index.declarations[state_->definitions[definition]].traits.templated;
    const std::size_t count = is_template ? in_templates * for_a_template + elsewhere : 1;
    if (count > 0) sum += count * weight(definition, "");
  }
  return sum;
}

bool Kernels::may_have_unused_template() const {
  std::set<Word> names;
  for (std::size_t definition = 0; definition < state_->definitions.size(); ++definition) {
    const Declaration& kernel = state_->kept.index.declarations[state_->definitions[definition]];
    if (!kernel.traits.user || !kernel.traits.templated) continue;
    if (state_->mentions[definition].elsewhere == 0 || !names.insert(kernel.name).second) return true;
  }
  return false;
}

bool Kernels::is_named_elsewhere(std::string_view name, std::uint32_t line) const {
  const Index& index = state_->kept.index;
  const Word word = index.text.words().find(name);
  bool is_there = false;
  bool is_named = false;
  for (const Declaration& declaration : index.declarations) {
    if (!declaration.traits.user || declaration.is_block() || word == Word::end) continue;
    const Range range = declaration.own_text();
    for (Position at = range.begin; at < range.end; ++at) {
      if (index.text[at] != word) continue;
      const bool declares = at == declaration.name_at || (declaration.traits.compound && !declaration.has_body());
      is_there |= declares && index.text.locate(at).line == line;
      is_named |= !declares;
    }
  }
  return is_there && is_named;
}

}  // namespace fatwood::slicer
