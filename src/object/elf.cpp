#include "object/elf.h"

#include <algorithm>
#include <string>

#include "base/error.h"

namespace fatwood::object {
namespace {

constexpr std::size_t relocation_size = 24;

constexpr std::uint32_t symbol_table = 2;
constexpr std::uint32_t relocations_with_addends = 4;
constexpr std::uint32_t no_bits = 8;
constexpr std::uint32_t section_group = 17;
constexpr std::uint32_t extended_indexes = 18;

constexpr std::uint32_t first_reserved_index = 0xff00;
constexpr std::uint32_t index_is_elsewhere = 0xffff;

[[noreturn]] void refuse(const std::string& cause) {
  throw Error(ErrorKind::damaged, "not a 64-bit little-endian ELF object: " + cause);
}

std::string_view part(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) refuse("it is cut short");
  return bytes.substr(offset, size);
}

class Reader {
 public:
  explicit Reader(std::string_view bytes) : bytes_(bytes) {}

  Elf run(ElfKind kind) {
    if (!bytes_.starts_with("\177ELF\2\1") || number_at(bytes_, 16, 2) != static_cast<std::uint64_t>(kind))
      refuse("its header is another kind's");
    elf_.machine = number_at(bytes_, 18, 2);
    read_sections();
    for (std::size_t index = 0; index < headers_.size(); ++index) {
      if (elf_.sections[index].type == symbol_table) read_symbols(index);
    }
    // The relocations of a shared object are the loader's, with another table of symbols.
    for (std::size_t index = 0; kind != ElfKind::shared && index < headers_.size(); ++index) {
      if (elf_.sections[index].type == relocations_with_addends) read_relocations(index);
      if (elf_.sections[index].type == section_group) read_group(index);
    }
    for (Elf::Section& target : elf_.sections)
      std::ranges::stable_sort(target.relocations, {}, &Elf::Relocation::offset);
    return std::move(elf_);
  }

 private:
  Elf::Section& section(std::uint64_t index) {
    if (index >= elf_.sections.size()) refuse("a section is missing");
    return elf_.sections[index];
  }
  [[nodiscard]] std::uint64_t link_of(std::size_t index) const { return number_at(headers_[index], 40, 4); }

  void read_sections() {
    // Numbers that do not fit the file's header are in the first section's.
    const std::uint64_t table = number_at(bytes_, 40, 8);
    const std::string_view first = part(bytes_, table, section_header_size);
    const std::uint64_t count = number_at(bytes_, 60, 2) != 0 ? number_at(bytes_, 60, 2) : number_at(first, 32, 8);
    std::uint64_t names = number_at(bytes_, 62, 2);
    if (names == index_is_elsewhere) names = number_at(first, 40, 4);

    for (std::uint64_t index = 0; index < count; ++index) {
      const std::string_view header = part(bytes_, table + index * section_header_size, section_header_size);
      headers_.push_back(header);
      Elf::Section added{.type = static_cast<std::uint32_t>(number_at(header, 4, 4)),
                         .flags = number_at(header, 8, 8),
                         .size = number_at(header, 32, 8),
                         .alignment = number_at(header, 48, 8),
                         .entry_size = number_at(header, 56, 8)};
      if (index != 0 && added.type != no_bits) added.bytes = part(bytes_, number_at(header, 24, 8), added.size);
      elf_.sections.push_back(std::move(added));
    }
    const std::string_view name_table = section(names).bytes;
    for (std::size_t index = 0; index < count; ++index) {
      elf_.sections[index].name = name_at(name_table, number_at(headers_[index], 0, 4));
    }
  }

  void read_symbols(std::size_t table) {
    if (!elf_.symbols.empty()) refuse("it has two symbol tables");
    const std::string_view entries = elf_.sections[table].bytes;
    const std::string_view names = section(link_of(table)).bytes;
    const auto extension = std::ranges::find(elf_.sections, extended_indexes, &Elf::Section::type);
    const std::string_view long_indexes = extension != elf_.sections.end() ? extension->bytes : "";

    for (std::size_t index = 0; index < entries.size() / symbol_size; ++index) {
      const std::string_view entry = entries.substr(index * symbol_size, symbol_size);
      std::uint32_t home = number_at(entry, 6, 2);
      Elf::Symbol symbol{.name = name_at(names, number_at(entry, 0, 4)),
                         .binding = static_cast<Elf::Binding>(number_at(entry, 4, 1) >> 4U),
                         .type = static_cast<std::uint8_t>(number_at(entry, 4, 1) & 0xfU),
                         .visibility = static_cast<std::uint8_t>(number_at(entry, 5, 1) & 0x3U),
                         .other = static_cast<std::uint8_t>(number_at(entry, 5, 1) & ~0x3U),
                         .defined = home != 0,
                         .value = number_at(entry, 8, 8),
                         .size = number_at(entry, 16, 8)};
      if (home == index_is_elsewhere) {
        home = number_at(long_indexes, index * 4, 4);
      } else if (home >= first_reserved_index) {
        home = Elf::no_section;
      }
      if (home >= elf_.sections.size()) refuse("a symbol's section is missing");
      symbol.section = home;
      elf_.symbols.push_back(symbol);
    }
  }

  void read_group(std::size_t group) {
    const std::string_view members = elf_.sections[group].bytes;
    for (std::size_t at = 4; at + 4 <= members.size(); at += 4) section(number_at(members, at, 4)).group = group;
  }

  void read_relocations(std::size_t table) {
    const std::string_view entries = elf_.sections[table].bytes;
    Elf::Section& target = section(number_at(headers_[table], 44, 4));
    for (std::size_t at = 0; at + relocation_size <= entries.size(); at += relocation_size) {
      const Elf::Relocation relocation{.offset = number_at(entries, at, 8),
                                       .type = static_cast<std::uint32_t>(number_at(entries, at + 8, 4)),
                                       .symbol = static_cast<std::uint32_t>(number_at(entries, at + 12, 4)),
                                       .addend = static_cast<std::int64_t>(number_at(entries, at + 16, 8))};
      if (relocation.symbol >= elf_.symbols.size()) refuse("a relocation's symbol is missing");
      target.relocations.push_back(relocation);
    }
  }

  std::string_view bytes_;
  std::vector<std::string_view> headers_;
  Elf elf_;
};

}  // namespace

std::uint64_t number_at(std::string_view bytes, std::uint64_t offset, std::size_t size) {
  const std::string_view digits = part(bytes, offset, size);
  std::uint64_t value = 0;
  for (std::size_t index = size; index-- > 0;) value = value << 8U | static_cast<unsigned char>(digits[index]);
  return value;
}

std::string_view name_at(std::string_view names, std::uint64_t offset) {
  const std::size_t end = names.find('\0', offset);
  if (end == std::string_view::npos) refuse("a name lies outside its table");
  return names.substr(offset, end - offset);
}

ElfKind kind_of_elf(std::string_view bytes) { return static_cast<ElfKind>(number_at(bytes, 16, 1)); }

Elf read_elf(std::string_view bytes, ElfKind kind) { return Reader(bytes).run(kind); }

}  // namespace fatwood::object
