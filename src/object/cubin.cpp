#include "object/cubin.h"

#include <algorithm>
#include <array>

#include "object/elf.h"

namespace fatwood::object {
namespace {

// Since sm_70 an instruction has 16 bytes, with its target register in bits 16 to 23 and its first source in the eight
// above. An operand in constant memory has its offset in bits 37 to 53, and its bank in the five above. Bank 3 holds
// __constant__ variables, and bank 4 the addresses of other variables and of functions.
std::string without_places(std::string_view code) {
  constexpr std::size_t width = 16;
  constexpr std::uint64_t offset_bits = ((std::uint64_t{1} << 17) - 1) << 37;
  constexpr std::uint64_t constant_bits = ~std::uint64_t{0} << 32;
  constexpr std::uint64_t load_constant = 0xb82;
  // MOV, and IMAD and HFMA2 as they stand in for it.
  constexpr std::array<std::uint64_t, 4> moves{0x802, 0x424, 0x435, 0x431};
  std::string result(code);
  const auto clear = [&](std::size_t at, std::uint64_t bits) {
    const std::uint64_t low = number_at(result, at, 8) & ~bits;
    for (std::size_t byte = 0; byte < 8; ++byte) result[at + byte] = static_cast<char>(low >> 8 * byte);
  };
  std::map<std::uint64_t, std::size_t> last_moves;
  for (std::size_t at = 0; at + width <= code.size(); at += width) {
    const std::uint64_t low = number_at(code, at, 8);
    const std::uint64_t operation = low & 0xfffU;
    const std::uint64_t bank = (low >> 54) & 0x1fU;
    if (std::ranges::count(moves, operation) > 0) {
      last_moves[(low >> 16) & 0xffU] = at;
    } else if (bank == 3 || bank == 4) {
      clear(at, offset_bits);
      // The offset of a function's address comes in a register.
      const auto move = last_moves.find((low >> 24) & 0xffU);
      if (bank == 4 && operation == load_constant && move != last_moves.end()) clear(move->second, constant_bits);
    }
  }
  return result;
}

}  // namespace

std::map<std::string, MachineCode> kernels_of_cubin(std::string_view cubin) {
  constexpr std::uint8_t is_entry = 0x10;
  constexpr std::uint64_t sized_attribute = 4;
  constexpr std::uint64_t register_count = 0x2f;
  const Elf elf = read_elf(cubin, kind_of_elf(cubin));
  std::map<std::string, MachineCode> kernels;
  for (const Elf::Symbol& symbol : elf.symbols) {
    if ((symbol.other & is_entry) == 0 || !elf.sections[symbol.section].is_code()) continue;
    kernels[std::string(symbol.name)].instructions = without_places(elf.sections[symbol.section].bytes);
  }
  for (const Elf::Section& section : elf.sections) {
    constexpr std::string_view shared = ".nv.shared.";
    if (section.name.starts_with(shared)) {
      const auto kernel = kernels.find(std::string(section.name.substr(shared.size())));
      if (kernel != kernels.end()) kernel->second.shared_bytes = section.size;
    }
    // Each attribute has a format, a kind and a value, which may be the size of what follows.
    for (std::size_t at = 0; section.name == ".nv.info" && at < section.bytes.size(); at += 4) {
      if (number_at(section.bytes, at, 1) != sized_attribute) continue;
      if (number_at(section.bytes, at + 1, 1) == register_count) {
        const auto kernel = kernels.find(std::string(elf.symbols.at(number_at(section.bytes, at + 4, 4)).name));
        if (kernel != kernels.end()) kernel->second.registers = number_at(section.bytes, at + 8, 4);
      }
      at += number_at(section.bytes, at + 2, 2);
    }
  }
  return kernels;
}

}  // namespace fatwood::object
