#include <tuple>

#include "slicer/index/index.h"

namespace fatwood::slicer {
namespace {

// Both directions go through these lists, so they cannot drift apart.
auto fields_of(auto& scope, const Scope*) {
  return std::tie(scope.parent, scope.declaration, scope.name, scope.is_class, scope.is_inline, scope.is_unnamed,
                  scope.has_unparsed, scope.depth, scope.nominated, scope.symbols);
}

auto fields_of(auto& symbol, const Symbol*) {
  return std::tie(symbol.scope, symbol.name, symbol.visible_from, symbol.space, symbol.is_type, symbol.is_function,
                  symbol.is_value, symbol.is_borrowed, symbol.declarations);
}

auto fields_of(auto& word, const WordFacts*) {
  return std::tie(word.is_template, word.is_computed, word.is_class, word.is_virtual, word.may_be_value,
                  word.has_stray_device_declaration, word.in_namespaces);
}

struct Flattener {
  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      numbers.push_back(static_cast<std::uint32_t>(value));
    } else if constexpr (requires { value.size(); }) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else {
      std::apply([&](const auto&... field) { (put(field), ...); }, fields_of(value, &value));
    }
  }

  std::vector<std::uint32_t> numbers;
};

struct Unflattener {
  template <class Value>
  void take(Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      value = static_cast<Value>(*next++);
    } else if constexpr (std::is_same_v<Value, IdList>) {
      value = IdList({next + 1, *next});
      next += 1 + value.size();
    } else if constexpr (requires { value.size(); }) {
      value.reserve(*next + spare);
      value.resize(*next++);
      for (auto& item : value) take(item);
    } else {
      std::apply([&](auto&... field) { (take(field), ...); }, fields_of(value, &value));
    }
  }

  const std::uint32_t* next;
  std::size_t spare;  // so that the items need not move when a text adds its own
};

}  // namespace

void Index::save(ArrayWriter& writer) const {
  writer.put(declarations.added);
  writer.put(template_parameters);
  writer.put(slots_);
  Flattener flat;
  flat.put(has_unparsed_virtual);
  flat.put(scopes);
  flat.put(symbols);
  flat.put(text.words().size());
  for (std::size_t word = 0; word < text.words().size(); ++word) flat.put(words[static_cast<Word>(word)]);
  writer.put(flat.numbers);
}

void Index::load(ArrayReader& saved, std::size_t expected) {
  declarations.saved = saved.take<Declaration>();
  template_parameters = saved.copy<TemplateParameter>();
  const std::span<const SymbolId> slots = saved.take<SymbolId>();
  slots_.assign(slots.begin(), slots.end());
  Unflattener flat{saved.take<std::uint32_t>().data(), expected};
  flat.take(has_unparsed_virtual);
  flat.take(scopes);
  flat.take(symbols);
  for (std::size_t word = 0, count = *flat.next++; word < count; ++word) flat.take(words[static_cast<Word>(word)]);
}

}  // namespace fatwood::slicer
