#include "engine/link/unique_symbols.h"

#include "object/elf.h"
#include "toolchain/nvcc/nvcc.h"

namespace fatwood {

std::string with_unique_symbols(std::string_view object, const Request& request) {
  std::string bytes(object);
  if (request.nvcc.empty() || !object.starts_with("\177ELF")) return bytes;
  const object::Elf elf = object::read_elf(object);
  for (std::size_t position = 0; position < request.sources.size(); ++position) {
    const std::string id = module_id(request, position);
    const std::string unique = '_' + Hasher().add(object).add(id).finish().hex().substr(0, id.size() - 1);
    // The strings by which kernels are registered stay, as they must match the names in the fat binary.
    for (const object::Elf::Symbol& symbol : elf.symbols) {
      for (std::size_t at = 0; (at = symbol.name.find(id, at)) != std::string_view::npos; at += id.size()) {
        bytes.replace(symbol.name.data() - object.data() + at, id.size(), unique);
      }
    }
  }
  return bytes;
}

}  // namespace fatwood
