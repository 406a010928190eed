#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

namespace fatwood::object {

// Gives so many bytes from an offset, or fewer. Such a file may have a gigabyte.
using ReadPart = std::function<std::string(std::uint64_t offset, std::size_t size)>;

// A shared library that tells a linker what the given one does of these symbols, and of all with reserved names of C,
// which its start-up files may use. It cannot be loaded. Empty if the library has few symbols, no name of its own, or
// more to tell: versions or warnings. Throws Error(damaged).
[[nodiscard]] std::string link_stub_of(const ReadPart& library, const std::unordered_set<std::string_view>& symbols);

}  // namespace fatwood::object
