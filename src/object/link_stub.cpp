#include "object/link_stub.h"

#include <map>

#include "object/elf.h"
#include "object/patch.h"

namespace fatwood::object {
namespace {

constexpr std::size_t file_header_size = 64;
constexpr std::size_t dynamic_entry_size = 16;
// A linker reads so many in about a millisecond.
constexpr std::size_t few_symbols = 2000;

enum SectionType : std::uint32_t {
  program_bits = 1,
  string_table = 3,
  dynamic = 6,
  dynamic_symbols = 11,
  version_definitions = 0x6ffffffd
};
// Of the stub.
enum SectionNumber : std::uint8_t { text_section = 1, names_section, symbols_section, dynamic_section, section_count };
constexpr std::uint64_t own_name_tag = 14;
constexpr std::uint64_t absolute_section = 0xfff1;

class StubWriter {
 public:
  void add_symbol(std::string_view name, std::string_view entry) {
    const std::size_t at = symbols_.size();
    symbols_ += entry;
    put_number(symbols_, at, add_name(name), 4);
    if (number_at(entry, 6, 2) != absolute_section) put_number(symbols_, at + 6, text_section, 2);
  }

  std::string finish(std::string_view header, std::string_view own_name) {
    std::string entries(2 * dynamic_entry_size, '\0');
    put_number(entries, 0, own_name_tag, 8);
    put_number(entries, 8, add_name(own_name), 8);
    file_ = header;
    file_.resize(file_header_size + section_count * section_header_size);
    // No entry point and no segments, and the sections' headers come next.
    put_number(file_, 24, 0, 8);
    put_number(file_, 32, 0, 8);
    put_number(file_, 40, file_header_size, 8);
    put_number(file_, 56, 0, 2);
    put_number(file_, 60, section_count, 2);
    put_number(file_, 62, names_section, 2);
    add_section(text_section, ".text", program_bits, "", 0);
    add_section(symbols_section, ".dynsym", dynamic_symbols, symbols_, symbol_size);
    add_section(dynamic_section, ".dynamic", dynamic, entries, dynamic_entry_size);
    add_section(names_section, ".dynstr", string_table, names_, 0);
    return std::move(file_);
  }

 private:
  std::size_t add_name(std::string_view name) {
    names_.append(name).push_back('\0');
    return names_.size() - name.size() - 1;
  }

  // The content is read only once the name has been added, as it may be the names.
  void add_section(std::size_t number, std::string_view name, SectionType type, const std::string& content,
                   std::size_t entry_size) {
    constexpr std::uint64_t is_loaded = 2;
    const std::size_t header = file_header_size + number * section_header_size;
    put_number(file_, header, add_name(name), 4);
    put_number(file_, header + 4, type, 4);
    put_number(file_, header + 8, is_loaded, 8);
    put_number(file_, header + 40, entry_size == 0 ? 0 : names_section, 4);
    put_number(file_, header + 44, type == dynamic_symbols ? 1 : 0, 4);  // the first symbol that is not local
    put_number(file_, header + 48, 8, 8);
    put_number(file_, header + 56, entry_size, 8);
    replace_section(file_, number, content, 8);
  }

  std::string names_ = std::string(1, '\0');
  std::string symbols_ = std::string(symbol_size, '\0');
  std::string file_;
};

}  // namespace

std::string link_stub_of(const ReadPart& library, const std::unordered_set<std::string_view>& symbols) {
  const std::string header = library(0, file_header_size);
  if (!header.starts_with("\177ELF\2\1") || kind_of_elf(header) != ElfKind::shared) return {};
  const std::string sections = library(number_at(header, 40, 8), number_at(header, 60, 2) * section_header_size);
  const auto field = [&](std::size_t section, std::size_t offset, std::size_t size) {
    return number_at(sections, section * section_header_size + offset, size);
  };
  const auto content = [&](std::size_t section) { return library(field(section, 24, 8), field(section, 32, 8)); };
  const std::string names_of_sections = content(number_at(header, 62, 2));
  std::map<std::uint64_t, std::size_t> by_type;
  for (std::size_t section = 0; section < sections.size() / section_header_size; ++section) {
    if (name_at(names_of_sections, field(section, 0, 4)).starts_with(".gnu.warning")) return {};
    by_type[field(section, 4, 4)] = section;
  }
  if (by_type.contains(version_definitions) || !by_type.contains(dynamic_symbols) || !by_type.contains(dynamic))
    return {};
  const std::string table = content(by_type[dynamic_symbols]);
  if (table.size() < few_symbols * symbol_size) return {};
  const std::string names = content(field(by_type[dynamic_symbols], 40, 4));
  const std::string entries = content(by_type[dynamic]);
  std::string_view own_name;
  for (std::size_t at = 0; at + dynamic_entry_size <= entries.size(); at += dynamic_entry_size) {
    if (number_at(entries, at, 8) == own_name_tag) own_name = name_at(names, number_at(entries, at + 8, 8));
  }
  if (own_name.empty()) return {};
  StubWriter stub;
  for (std::size_t at = 0; at + symbol_size <= table.size(); at += symbol_size) {
    const std::string_view entry = std::string_view(table).substr(at, symbol_size);
    const bool is_local = number_at(entry, 4, 1) >> 4U == 0;
    if (is_local || number_at(entry, 6, 2) == Elf::no_section) continue;
    const std::string_view name = name_at(names, number_at(entry, 0, 4));
    if ((name.starts_with('_') && !name.starts_with("_Z")) || symbols.contains(name)) stub.add_symbol(name, entry);
  }
  return stub.finish(header, own_name);
}

}  // namespace fatwood::object
