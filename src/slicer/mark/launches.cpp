#include "slicer/mark/launches.h"

#include <utility>

namespace fatwood::slicer {
namespace {

bool is_emitted_on_demand(const Index& index, const Declaration& declaration, bool hip) {
  const Traits& traits = declaration.traits;
  // Nothing is emitted for a static member that is never defined, such as the `value` of Clang's own traits.
  if (declaration.kind == Kind::variable && index.is_member(declaration) && !traits.is_inline && !traits.is_constexpr &&
      declaration.symbol != none && index.symbols[declaration.symbol].declarations.size() == 1) {
    return false;
  }
  if (hip && declaration.kind == Kind::variable && traits.on_device && (traits.user || !traits.is_constexpr))
    return true;
  const bool is_variable = declaration.kind == Kind::variable && traits.on_device && !traits.is_constexpr;
  return (traits.is_kernel || is_variable) && (traits.templated || traits.is_static || traits.is_inline ||
                                               traits.is_const || index.scopes[declaration.context].is_unnamed);
}

// Follows the names of such kernels and variables back to the host code that spells them, and on through its templates.
class Trace {
 public:
  Trace(const Index& index, bool hip)
      : index_(index), hip_(hip), seen_(index.text.words()), spelled_by_(index.text.words()) {}

  void add_target(const Declaration& declaration) {
    if (is_emitted_on_demand(index_, declaration, hip_)) follow(declaration.name);
  }

  void add_code(DeclarationId id, bool has_body) {
    const Declaration& declaration = index_.declarations[id];
    const Traits& traits = declaration.traits;
    // Device code is in every view anyway.
    if (declaration.kind == Kind::function && (traits.is_kernel || (traits.on_device && !traits.on_host))) return;
    Position end = declaration.inner == none ? declaration.text.end : declaration.brace;
    if (declaration.has_body() && !has_body) end = declaration.tail;
    for (Position at = declaration.text.begin; at < end; ++at) {
      if (!is_identifier(index_.text[at]) || at == declaration.name_at) continue;
      std::vector<DeclarationId>& list = spelled_by_[index_.text[at]];
      if (list.empty() || list.back() != id) list.push_back(id);
    }
  }

  std::vector<DeclarationId> run() {
    std::vector<DeclarationId> found;
    while (!pending_.empty()) {
      const Word name = pending_.back();
      pending_.pop_back();
      for (const DeclarationId id : spelled_by_[name]) {
        found.push_back(id);
        if (index_.declarations[id].traits.templated) follow(index_.declarations[id].name);
      }
    }
    return found;
  }

 private:
  void follow(Word name) {
    if (is_identifier(name) && std::exchange(seen_[name], 1) == 0) pending_.push_back(name);
  }

  const Index& index_;
  bool hip_;
  PerWord<std::uint8_t> seen_;
  PerWord<std::vector<DeclarationId>> spelled_by_;
  std::vector<Word> pending_;
};

// A `__device__` lambda, or a local class with device functions.
bool holds_device_code(const Text& text, Range range) {
  for (Position at = range.begin; at < range.end; ++at) {
    if (text[at] == Word::attribute && is_listed("device __device__", text.spelling(at + 3))) return true;
  }
  return false;
}

}  // namespace

std::vector<DeclarationId> users_launchers(const Index& index, bool hip) {
  Trace trace(index, hip);
  std::vector<DeclarationId> launchers;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    trace.add_target(declaration);
    if (!declaration.traits.user || declaration.is_block()) continue;
    trace.add_code(id, true);
    if (holds_device_code(index.text, declaration.text)) launchers.push_back(id);
  }
  for (const DeclarationId id : trace.run()) launchers.push_back(id);
  return launchers;
}

std::vector<DeclarationId> library_kernel_makers(const Index& index) {
  PerWord<std::uint8_t> is_kernel(index.text.words());
  bool has_any = false;
  for (const Declaration& declaration : index.declarations) {
    if (!declaration.traits.is_kernel || !declaration.traits.templated || declaration.traits.user) continue;
    is_kernel[declaration.name] = 1;
    has_any = true;
  }
  std::vector<DeclarationId> makers;
  for (DeclarationId id = 0; has_any && id < index.declarations.size(); ++id) {
    const Declaration& function = index.declarations[id];
    if (!function.has_body() || function.traits.templated || function.traits.user) continue;
    Position at = function.tail;
    while (at < function.text.end && (!is_identifier(index.text[at]) || is_kernel[index.text[at]] == 0)) ++at;
    if (at < function.text.end) makers.push_back(id);
  }
  return makers;
}

bool library_may_launch(const Index& index, const Marker& marks, bool hip) {
  Trace trace(index, hip);
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    if (marks[id].need < Need::named || declaration.is_block()) continue;
    // It may declare a kernel, unless it is a mere `asm("...");`.
    if (declaration.kind == Kind::unparsed && index.text.has_identifier(declaration.text)) return true;
    trace.add_target(declaration);
    trace.add_code(id, marks[id].has_body);
  }
  for (const DeclarationId id : trace.run()) {
    const Declaration& declaration = index.declarations[id];
    // A library can call a member, an operator or a lambda without spelling its name.
    const bool has_plain_name = declaration.kind == Kind::function && !index.scopes[declaration.context].is_class &&
                                is_identifier(declaration.name) && !is_operator_name(declaration.name);
    if (!declaration.traits.user || (declaration.traits.templated && !has_plain_name) ||
        has_generic_lambda(index.text, declaration.text)) {
      return true;
    }
  }
  return false;
}

}  // namespace fatwood::slicer
