#include "object/hip_object.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "object/elf.h"
#include "object/patch.h"

namespace fatwood::object {
namespace {

constexpr std::string_view stub_mark = "__device_stub__";

// The mark stands before the kernel's own name, and so counts in the length that a mangled name has before that.
bool is_stub_of_any(std::string_view stub, const std::set<std::string, std::less<>>& kernels) {
  const std::size_t mark = stub.find(stub_mark);
  const std::string_view rest = stub.substr(mark + stub_mark.size());
  if (mark == 0) return kernels.contains(rest);
  // The name before may end in digits too.
  for (std::size_t start = mark; start-- > 0;) {
    const auto length = parse_number(stub.substr(start, mark - start));
    if (!length) break;
    if (*length <= stub_mark.size()) continue;
    if (kernels.contains(fmt::format("{}{}{}", stub.substr(0, start), *length - stub_mark.size(), rest))) return true;
  }
  return false;
}

}  // namespace

std::string with_fat_binary(std::string_view host, std::string_view placeholder, std::string_view fat_binary) {
  const Elf elf = read_elf(host);
  const auto section = std::ranges::find(elf.sections, ".hip_fatbin", &Elf::Section::name);
  // A file without kernels and device variables gets no fat binary.
  if (section == elf.sections.end() && !contains(host, placeholder)) return std::string(host);

  const std::size_t index = section - elf.sections.begin();
  const auto measures_it = [&](const Elf::Symbol& symbol) {
    return symbol.section == index && symbol.value + symbol.size > 0;
  };
  // Some releases end it as they would a string.
  if (section == elf.sections.end() || !section->bytes.starts_with(placeholder) ||
      section->bytes.size() > placeholder.size() + 1 || std::ranges::any_of(elf.symbols, measures_it)) {
    throw Error(ErrorKind::damaged, "the object holds its fat binary in an unknown way");
  }

  constexpr std::size_t page = 4096;
  std::string object(host);
  replace_section(object, index, std::string(fat_binary).append(section->bytes.substr(placeholder.size())), page);
  return object;
}

std::vector<std::string> stubs_without_kernels(std::string_view host, std::string_view device) {
  constexpr std::string_view descriptor = ".kd";
  constexpr std::uint8_t function_symbol = 2;
  std::set<std::string, std::less<>> kernels;
  for (const Elf::Symbol& symbol : read_elf(device, kind_of_elf(device)).symbols) {
    if (symbol.name.ends_with(descriptor))
      kernels.emplace(symbol.name.substr(0, symbol.name.size() - descriptor.size()));
  }
  std::vector<std::string> stubs;
  for (const Elf::Symbol& symbol : read_elf(host).symbols) {
    const bool is_stub = symbol.defined && symbol.type == function_symbol && contains(symbol.name, stub_mark);
    if (is_stub && !is_stub_of_any(symbol.name, kernels)) stubs.emplace_back(symbol.name);
  }
  return stubs;
}

// After the heading come a count, and for each target the offset and the size of its object and the size of its name.
std::vector<std::string_view> code_objects_in(std::string_view bundle) {
  constexpr std::string_view heading = "__CLANG_OFFLOAD_BUNDLE__";
  if (!bundle.starts_with(heading)) throw Error(ErrorKind::damaged, "the bundle is of an unknown kind");
  std::vector<std::string_view> objects;
  std::size_t position = heading.size() + 8;
  for (std::uint64_t left = number_at(bundle, heading.size(), 8); left > 0; --left) {
    const std::uint64_t offset = std::min<std::uint64_t>(number_at(bundle, position, 8), bundle.size());
    const std::uint64_t size = number_at(bundle, position + 8, 8);
    if (size > 0) objects.push_back(bundle.substr(offset, size));
    position += 24 + std::min<std::uint64_t>(number_at(bundle, position + 16, 8), bundle.size());
  }
  return objects;
}

}  // namespace fatwood::object
