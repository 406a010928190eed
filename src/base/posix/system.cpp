#include "base/system.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <glob.h>
#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <random>

#include "base/error.h"

namespace fatwood {

std::vector<std::string> paths_matching(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (::glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  std::ranges::sort(paths);
  return paths;
}

std::uint64_t random_number() {
  std::random_device random("/dev/urandom");
  return std::uniform_int_distribution<std::uint64_t>()(random);
}

int quota_error_number() { return EDQUOT; }

std::size_t find_text(std::string_view text, std::string_view part, std::size_t from) {
  const void* found =
      from < text.size() ? ::memmem(&text[from], text.size() - from, part.data(), part.size()) : nullptr;
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

std::optional<std::string> demangle(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                         &std::free);
  return text ? std::optional<std::string>(text.get()) : std::nullopt;
}

// A block as large as malloc ever takes from a heap comes from that end, and its pages are then ours to drop.
void trim_threads_heap() {
  constexpr std::size_t size = std::size_t{30} << 20;
  const std::unique_ptr<void, decltype(&std::free)> block(std::aligned_alloc(page_size(), size), &std::free);
  if (block) ::madvise(block.get(), size, MADV_DONTNEED);
}

void trim_heap() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

void* load_library(const char* name) { return ::dlopen(name, RTLD_NOW | RTLD_LOCAL); }

void* find_function(void* library, const char* name) { return ::dlsym(library, name); }

fs::path registered_windows_kits() { return {}; }

}  // namespace fatwood
