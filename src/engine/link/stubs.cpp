#include "engine/link/stubs.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/parallel.h"
#include "object/elf.h"
#include "object/link_stub.h"
#include "toolchain/link/linker.h"

namespace fatwood {

bool write_link_stubs(const Request& request, const Arguments& objects, const fs::path& folder) try {
  constexpr std::uint64_t small_library = std::uint64_t{4} << 20;
  // A program is given copies of a library's variables, and is checked for what the libraries leave undefined.
  if (request.product != Product::shared_library) return false;
  std::set<fs::path> found;
  for (const fs::path& library : library_candidates(request, false)) {
    const auto identity = identify(library);
    if (identity && identity->size > small_library) found.insert(library);
  }
  if (found.empty()) return false;

  const std::vector<MappedFile> files(objects.begin(), objects.end());
  std::unordered_set<std::string_view> symbols;
  for (const MappedFile& file : files) {
    for (const object::Elf::Symbol& symbol : object::read_elf(file.text()).symbols) {
      if (symbol.binding != object::Elf::Binding::local) symbols.insert(symbol.name);
    }
  }
  make_folders(folder);
  const std::vector<fs::path> libraries(found.begin(), found.end());
  std::atomic<bool> has_any = false;
  for_each_index(libraries.size(), 1, [&](std::size_t index) {
    const std::string stub = object::link_stub_of(
        [&](std::uint64_t offset, std::size_t size) { return read_part(libraries[index], offset, size); }, symbols);
    if (stub.empty()) return;
    write_file(folder / libraries[index].filename(), stub);
    has_any = true;
  });
  return has_any;
} catch (const Error&) {
  // The linker may know what to do with such a file.
  return false;
}

}  // namespace fatwood
