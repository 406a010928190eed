#include "slicer/saved_index.h"

#include "slicer/cannot_slice.h"
#include "slicer/index/index.h"

namespace fatwood::slicer {

std::string save_index(std::string_view view, std::span<const std::string_view> pieces,
                       std::span<const std::string> library_roots) try {
  const Text text({.bytes = view.substr(0, pieces.back().end() - view.begin())}, library_roots);
  const Index index = make_index(text);
  DeclarationId last = none;
  for (DeclarationId id = 0; id < index.declarations.size(); id = index.declarations[id].next) last = id;
  if (text.has_stray_bracket() || last == none || index.declarations[last].kind == Kind::unparsed) return {};
  ArrayWriter writer;
  text.save(pieces, writer);
  index.save(writer);
  return std::move(writer.bytes);
} catch (const CannotSlice&) {
  return {};
}

}  // namespace fatwood::slicer
