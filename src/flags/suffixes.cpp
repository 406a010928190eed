#include "flags/suffixes.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"

namespace fatwood {

FileKind kind_of_file(const fs::path& path) {
  constexpr auto suffixes = std::to_array<std::pair<FileKind, std::string_view>>({
      {FileKind::cxx, ".cpp .cc .cxx .c++ .cp .C .CPP"},
      {FileKind::c, ".c"},
      {FileKind::assembly, ".s .S .sx"},
      {FileKind::cuda, ".cu"},
      {FileKind::hip, ".hip"},
      {FileKind::header, ".h .hh .hpp .hxx .h++ .hp .H .HPP .cuh .inc .inl .ipp .tpp .tcc"},
      {FileKind::other_language, ".m .mm .M .cppm .ixx .mpp .ccm .cxxm .c++m .f .F .f90 .F90 .sycl .metal .rs .asm"},
      {FileKind::linker_input, ".a .o .obj .lib"},
  });
  const std::string suffix = path.extension();
  for (const auto& [kind, list] : suffixes) {
    if (std::ranges::count(split(list, ' '), suffix) > 0) return kind;
  }
  return FileKind::other;
}

}  // namespace fatwood
