#include "slicer/shadows.h"

namespace fatwood::slicer {

void keep_shadows_of(const IndexedView& device, IndexedView& host) {
  for (DeclarationId id = 0; id < device.index.declarations.size(); ++id) {
    const Declaration& variable = device.index.declarations[id];
    if (variable.kind != Kind::variable || !variable.traits.on_device || device.marker[id].need < Need::named) continue;
    const Word name = host.text.words().find(device.text.words().spelling(variable.name));
    for (const SymbolId symbol : host.index.words[name].in_namespaces) {
      const Declaration& first = host.index.declarations[host.index.symbols[symbol].declarations.front()];
      if (host.index.qualified_name(first) == device.index.qualified_name(variable)) host.marker.keep_symbol(symbol);
    }
  }
  host.marker.run();
}

}  // namespace fatwood::slicer
