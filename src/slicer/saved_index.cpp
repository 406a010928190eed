#include "slicer/saved_index.h"

#include "slicer/cannot_slice.h"
#include "slicer/index/index.h"

namespace fatwood::slicer {

std::string save_index(std::string_view view, std::span<const std::string_view> pieces,
                       std::span<const std::string> library_roots) try {
  const std::string_view bytes = view.substr(0, pieces.back().end() - view.begin());
  const Text text({.bytes = bytes}, library_roots);
  const Index index = make_index(text);
  DeclarationId last = none;
  for (DeclarationId id = 0; id < index.declarations.size(); id = index.declarations[id].next) last = id;
  if (text.has_stray_bracket() || last == none || index.declarations[last].kind == Kind::unparsed) return {};
  // Growing would copy it several times, and room that is not used takes no memory.
  constexpr std::size_t bytes_per_byte_of_text = 5;
  ArrayWriter writer;
  writer.bytes.reserve(bytes_per_byte_of_text * bytes.size());
  text.save(pieces, writer);
  index.save(writer);
  return std::move(writer.bytes);
} catch (const CannotSlice&) {
  return {};
}

}  // namespace fatwood::slicer
