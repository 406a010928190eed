#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "object/code_graph.h"
#include "object/elf.h"

namespace fatwood::object {
namespace {

constexpr std::uint16_t x86_64 = 62;
constexpr std::uint32_t x86_relative_32 = 2;
constexpr std::uint8_t section_symbol = 3;
constexpr std::string_view frames_section = ".eh_frame";

// Sections that matter only if something refers to them. Any other, such as .init_array, acts by being there.
bool is_passive(const Elf::Section& section) {
  constexpr auto families = std::to_array<std::string_view>(
      {".text", ".rodata", ".data", ".bss", ".tdata", ".tbss", ".gcc_except_table", frames_section});
  return !section.is_retained() &&
         std::ranges::any_of(families, [&](std::string_view family) { return section.name.starts_with(family); });
}

// Sections in which unrelated constants stand side by side.
bool is_pool(const Elf::Section& section) {
  constexpr auto pools = std::to_array<std::string_view>(
      {".rodata", ".data", ".bss", ".data.rel", ".data.rel.local", ".data.rel.ro", ".data.rel.ro.local"});
  return section.is_merged() || std::ranges::count(pools, section.name) > 0;
}

bool is_readable(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

class ElfGraph {
 public:
  explicit ElfGraph(std::string_view object)
      : elf_(read_elf(object)), starts_(elf_.sections.size()), piece_of_symbol_(elf_.symbols.size()) {}

  CodeGraph run() {
    find_starts();
    for (std::size_t section = 0; section < starts_.size(); ++section) add_pieces(section);
    for (std::size_t symbol = 0; symbol < elf_.symbols.size(); ++symbol) add_symbol(symbol);
    for (std::size_t section = 0; section < starts_.size(); ++section) add_relocations(section);
    for (std::size_t section = 0; section < starts_.size(); ++section) {
      if (elf_.sections[section].name == frames_section) attach_frames(section);
    }
    find_instantiations();
    return std::move(graph_);
  }

 private:
  using Starts = std::map<std::uint64_t, std::size_t>;  // from an offset in a section to the piece that begins there

  void find_starts() {
    for (std::size_t index = 0; index < starts_.size(); ++index) {
      const Elf::Section& section = elf_.sections[index];
      if (!section.is_loaded()) continue;
      starts_[index][0];
      for (std::uint64_t offset = 0; offset < section.bytes.size();) {
        starts_[index][offset];
        if (section.name == frames_section) {
          offset += 4 + number_at(section.bytes, offset, 4);
        } else if (section.is_merged() && section.has_strings() && section.entry_size == 1) {
          offset = std::min(section.bytes.find('\0', offset), section.bytes.size()) + 1;
        } else {
          break;
        }
      }
    }
    for (const Elf::Symbol& symbol : elf_.symbols) {
      const Elf::Section& section = elf_.sections[symbol.section];
      if (section.is_loaded() && is_pool(section)) starts_[symbol.section][symbol.value];
    }
  }

  void add_pieces(std::size_t index) {
    const Elf::Section& section = elf_.sections[index];
    const bool padded = is_pool(section) || section.name == frames_section;
    for (auto start = starts_[index].begin(); start != starts_[index].end(); ++start) {
      const std::uint64_t end = std::next(start) == starts_[index].end() ? section.size : std::next(start)->first;
      CodeGraph::Piece piece{.name = std::string(section.name),
                             .is_named = !is_passive(section) && !section.is_in_group() && start->first == 0,
                             .is_mutable = section.is_writable() && !section.name.starts_with(".data.rel.ro")};
      piece.is_root = piece.is_named;
      piece.code_bytes = section.is_code() ? section.size : 0;
      piece.content = section.bytes.substr(std::min(start->first, section.bytes.size()), end - start->first);
      // A frame begins with its padded length and the distance to its common part.
      if (section.name == frames_section) piece.content.erase(0, 8);
      if (padded) piece.content.erase(piece.content.find_last_not_of('\0') + 1);
      if (!padded) piece.content += fmt::format("|{} bytes, aligned to {}", section.size, section.alignment);
      if (is_pool(section) && is_readable(piece.content)) piece.name = fmt::format("\"{:.60}\"", piece.content);
      start->second = graph_.pieces.size();
      graph_.pieces.push_back(std::move(piece));
      groups_.push_back(section.group);
    }
  }

  // The piece that holds an offset, and where that piece begins.
  [[nodiscard]] const Starts::value_type& piece_at(std::size_t section, std::int64_t offset) const {
    return *std::prev(starts_[section].upper_bound(std::max<std::int64_t>(offset, 0)));
  }

  void add_symbol(std::size_t index) {
    const Elf::Symbol& symbol = elf_.symbols[index];
    const bool placed = !starts_[symbol.section].empty();
    if (placed && symbol.type != section_symbol && !symbol.name.starts_with(".L")) {
      CodeGraph::Piece& home = graph_.pieces[piece_at(symbol.section, symbol.value).second];
      if (!home.is_named) home.name = symbol.name;
    }
    if (symbol.binding == Elf::Binding::local && (placed || symbol.defined || symbol.name.empty())) return;

    const Elf::Section& section = elf_.sections[symbol.section];
    CodeGraph::Piece piece{
        .name = std::string(symbol.name),
        .is_named = true,
        .is_root = symbol.defined && !section.is_in_group(),
        .content = fmt::format("binding {}, visibility {}", static_cast<int>(symbol.binding), symbol.visibility)};
    if (placed) {
      const auto& [start, home] = piece_at(symbol.section, symbol.value);
      piece.content += fmt::format(", at {}", symbol.value - start);
      piece.links.push_back(home);
    } else if (symbol.defined) {
      piece.content += fmt::format(", value {}, size {}", symbol.value, symbol.size);
    }
    piece_of_symbol_[index] = graph_.pieces.size();
    graph_.pieces.push_back(std::move(piece));
    groups_.push_back(section.group);
  }

  void add_relocations(std::size_t index) {
    const Elf::Section& section = elf_.sections[index];
    if (!section.is_loaded()) return;
    for (const Elf::Relocation& relocation : section.relocations) {
      const Elf::Symbol& symbol = elf_.symbols[relocation.symbol];
      const auto& [start, from] = piece_at(index, relocation.offset);
      CodeGraph::Piece& piece = graph_.pieces[from];
      std::int64_t addend = relocation.addend;
      if (const auto named = piece_of_symbol_[relocation.symbol]) {
        piece.links.push_back(*named);
      } else if (!starts_[symbol.section].empty()) {
        // Such an instruction counts from its own end, so its addend points just before the target.
        const bool from_end = elf_.machine == x86_64 && section.is_code() && relocation.type == x86_relative_32;
        const std::int64_t target = symbol.type == section_symbol ? addend + (from_end ? 4 : 0) : symbol.value;
        const auto& [target_start, to] = piece_at(symbol.section, target);
        addend += symbol.value - target_start;
        piece.links.push_back(to);
      }
      piece.content += fmt::format("|{} {} {}", relocation.offset - start, relocation.type, addend);
    }
  }

  // A function's frame leads to its exception table, and nothing refers to it. So the function is made to.
  void attach_frames(std::size_t index) {
    for (const auto& [start, frame] : starts_[index]) {
      if (graph_.pieces[frame].links.empty()) continue;
      const std::uint64_t distance = number_at(elf_.sections[index].bytes, start + 4, 4);
      if (distance == 0) continue;
      const std::size_t function = graph_.pieces[frame].links.front();
      graph_.pieces[frame].name = graph_.pieces[function].name;
      graph_.pieces[frame].links.push_back(piece_at(index, start + 4 - distance).second);
      graph_.pieces[function].links.push_back(frame);
    }
  }

  void mark(std::vector<bool>& reached, std::vector<std::size_t> waiting) const {
    std::multimap<std::uint32_t, std::size_t> members;
    for (std::size_t piece = 0; piece < groups_.size(); ++piece) {
      if (groups_[piece] != Elf::no_section) members.emplace(groups_[piece], piece);
    }
    while (!waiting.empty()) {
      const std::size_t piece = waiting.back();
      waiting.pop_back();
      if (reached[piece]) continue;
      reached[piece] = true;
      waiting.insert(waiting.end(), graph_.pieces[piece].links.begin(), graph_.pieces[piece].links.end());
      const auto [first, last] = members.equal_range(groups_[piece]);
      for (auto member = first; member != last; ++member) waiting.push_back(member->second);
      members.erase(first, last);
    }
  }

  // An explicit instantiation looks like any inline function, but other objects rely on it. It is told by this: no
  // root and no unused static function or variable accounts for its being there.
  void find_instantiations() {
    std::vector<std::size_t> causes;
    for (std::size_t section = 0; section < starts_.size(); ++section) {
      const Elf::Section& home = elf_.sections[section];
      if (home.is_in_group() || home.name == frames_section) continue;
      for (const auto& [start, piece] : starts_[section]) causes.push_back(piece);
    }
    std::vector<bool> reached(graph_.pieces.size());
    mark(reached, std::move(causes));
    for (std::size_t index = 0; index < graph_.pieces.size(); ++index) {
      CodeGraph::Piece& piece = graph_.pieces[index];
      piece.is_root |= piece.is_named && groups_[index] != Elf::no_section && !reached[index];
    }
  }

  Elf elf_;
  std::vector<Starts> starts_;  // by section; empty for those that are not loaded
  std::vector<std::optional<std::size_t>> piece_of_symbol_;
  std::vector<std::uint32_t> groups_;  // by piece
  CodeGraph graph_;
};

}  // namespace

std::vector<std::string> flags_for_comparable_objects(bool for_clang, bool fold_constants) {
  // What an optimiser inlines depends on unused code too.
  std::vector<std::string> flags = {
      "-ffunction-sections",         "-fdata-sections", "-Wa,-L", "-Wno-error", "-g0", "-fno-inline", "-fno-lto",
      fold_constants ? "-Og" : "-O0"};
  if (for_clang) return flags;
  // GCC leaves out the clean-up around a call if it has already seen that the callee cannot throw, and unused code can
  // make it instantiate the callee sooner. These turn off each place in which it infers such things.
  flags.insert(flags.end(),
               {"-fnon-call-exceptions", "-fdisable-rtl-nothrow", "-fdisable-tree-nothrow", "-fno-ipa-pure-const",
                "-fno-ipa-profile", "-fno-ipa-reference", "-fno-ipa-stack-alignment"});
  return flags;
}

CodeGraph graph_of_elf(std::string_view object) { return ElfGraph(object).run(); }

}  // namespace fatwood::object
