#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace fatwood::object {

inline constexpr std::size_t section_header_size = 64;
inline constexpr std::size_t symbol_size = 24;

// A little-endian ELF64 relocatable object, as views into its bytes. Every index in it is in range.
// The values are the header's.
enum class ElfKind : std::uint8_t { relocatable = 1, executable, shared };

struct Elf {
  static constexpr std::uint32_t no_section = 0;

  struct Relocation {
    std::uint64_t offset = 0;
    std::uint32_t type = 0;
    std::uint32_t symbol = 0;
    std::int64_t addend = 0;
  };

  struct Section {
    std::string_view name;
    std::uint32_t type = 0;
    std::uint64_t flags = 0;
    std::uint64_t size = 0;
    std::uint64_t alignment = 0;
    std::uint64_t entry_size = 0;
    std::uint32_t group = no_section;     // the section that lists those which the linker keeps or drops with it
    std::string_view bytes;               // empty for a section that takes no room in the file
    std::vector<Relocation> relocations;  // by offset

    [[nodiscard]] bool is_writable() const { return (flags & 0x1U) != 0; }
    [[nodiscard]] bool is_loaded() const { return (flags & 0x2U) != 0; }
    [[nodiscard]] bool is_code() const { return (flags & 0x4U) != 0; }
    [[nodiscard]] bool is_merged() const { return (flags & 0x10U) != 0; }
    [[nodiscard]] bool has_strings() const { return (flags & 0x20U) != 0; }
    [[nodiscard]] bool is_in_group() const { return group != no_section; }
    [[nodiscard]] bool is_retained() const { return (flags & 0x200000U) != 0; }
  };

  enum class Binding : std::uint8_t { local = 0, global = 1, weak = 2, unique = 10 };

  struct Symbol {
    std::string_view name;
    Binding binding = Binding::local;
    std::uint8_t type = 0;
    std::uint8_t visibility = 0;
    std::uint8_t other = 0;  // what the machine makes of the rest of that byte
    bool defined = false;
    std::uint32_t section = no_section;  // none for undefined, absolute and common symbols
    std::uint64_t value = 0;
    std::uint64_t size = 0;
  };

  std::uint16_t machine = 0;
  std::vector<Section> sections;
  std::vector<Symbol> symbols;
};

// Throws Error(damaged) if the bytes are anything else.
[[nodiscard]] Elf read_elf(std::string_view bytes, ElfKind kind = ElfKind::relocatable);
[[nodiscard]] ElfKind kind_of_elf(std::string_view bytes);

// A little-endian number of `size` bytes. Throws Error(damaged) if it does not lie within the bytes.
[[nodiscard]] std::uint64_t number_at(std::string_view bytes, std::uint64_t offset, std::size_t size);
// From a table of strings. Throws Error(damaged) likewise.
[[nodiscard]] std::string_view name_at(std::string_view names, std::uint64_t offset);

}  // namespace fatwood::object
