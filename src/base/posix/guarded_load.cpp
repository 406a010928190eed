// An exception must not pass through dlopen, which would keep its lock. So the initialisers are run after dlopen.
//
// The library is loaded as the one dependency of a stub, which has no code and is marked to be initialised first. The
// stub's initialiser is a function of ours. It runs once the library is relocated, and sets the size of the library's
// list of initialisers to zero, in memory. The file is not changed, so any later dlopen of it finds this copy.

#include "base/guarded_load.h"

#if defined(__GLIBC__) && defined(__LP64__)

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/files.h"

namespace fatwood {
namespace {

using Initialiser = void (*)(int, char**, char**);

template <typename Type>
Type at_address(std::uintptr_t address) {
  return reinterpret_cast<Type>(address);  // NOLINT(performance-no-int-to-ptr): ELF gives addresses as numbers
}

// A library as the loader has mapped it.
struct Image {
  std::uintptr_t base = 0;
  std::string_view name;
  std::span<const Elf64_Phdr> segments;

  [[nodiscard]] Elf64_Dyn* entry(Elf64_Sxword tag) const {
    for (const Elf64_Phdr& segment : segments) {
      if (segment.p_type != PT_DYNAMIC) continue;
      for (auto* next = at_address<Elf64_Dyn*>(base + segment.p_vaddr); next->d_tag != DT_NULL; ++next) {
        if (next->d_tag == tag) return next;
      }
    }
    return nullptr;
  }

  [[nodiscard]] std::uintptr_t number(Elf64_Sxword tag) const { return entry(tag) ? entry(tag)->d_un.d_val : 0; }

  // The loader makes some addresses absolute in place, and not others.
  template <typename Item>
  [[nodiscard]] Item* table(Elf64_Sxword tag) const {
    return at_address<Item*>(number(tag) < base ? base + number(tag) : number(tag));
  }

  // Also into memory that the loader has made read-only. False if the system refuses that.
  bool write(std::uintptr_t* word, std::uintptr_t value) const {
    const auto page_size = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
    const auto page_of = [&](std::uintptr_t address) { return address / page_size * page_size; };
    const std::uintptr_t page = page_of(reinterpret_cast<std::uintptr_t>(word));
    int protection = PROT_READ;
    bool sealed = false;
    for (const Elf64_Phdr& segment : segments) {
      const std::uintptr_t start = base + segment.p_vaddr;
      const std::uintptr_t end = start + segment.p_memsz;
      if (page < page_of(start) || page >= end) continue;
      sealed |= segment.p_type == PT_GNU_RELRO && page < page_of(end);
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) protection |= PROT_WRITE;
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) protection |= PROT_EXEC;
    }
    if (::mprotect(at_address<void*>(page), page_size, protection | PROT_WRITE) != 0) return false;
    *word = value;
    ::mprotect(at_address<void*>(page), page_size, sealed ? PROT_READ : protection);
    return true;
  }
};

// In the order in which they were loaded.
std::vector<Image> loaded_images() {
  std::vector<Image> images;
  const auto add = [](dl_phdr_info* info, std::size_t, void* list) {
    static_cast<std::vector<Image>*>(list)->push_back(
        {info->dlpi_addr, info->dlpi_name, {info->dlpi_phdr, info->dlpi_phnum}});
    return 0;
  };
  ::dl_iterate_phdr(add, &images);
  return images;
}

struct Loading {
  std::string path;
  StatusFunctions checked;
  std::array<std::uintptr_t, std::tuple_size_v<StatusFunctions>> originals{};
  std::optional<Image> image;  // set if its initialisers have been held back
  std::uintptr_t initialisers_size = 0;
  int argument_count = 0;
  char** arguments = nullptr;
};

// The loader and the library call the functions below with no word of context.
thread_local Loading* loading = nullptr;

void hold_back_initialisers(int argument_count, char** arguments, char** /*variables*/) {
  std::optional<Image> library;
  for (const Image& image : loaded_images()) {
    if (image.name == loading->path) library = image;
    // Only one can be first. If it was another, the library's initialisers have run.
    if (library && (image.number(DT_FLAGS_1) & DF_1_INITFIRST) != 0) return;
  }
  const std::uintptr_t size = library ? library->number(DT_INIT_ARRAYSZ) : 0;
  if (size == 0 || !library->write(&library->entry(DT_INIT_ARRAYSZ)->d_un.d_val, 0)) return;
  loading->image = library;
  loading->initialisers_size = size;
  loading->argument_count = argument_count;
  loading->arguments = arguments;
}

// Other libraries may have bound to an exported object, so only the private ones are filed for destruction on failure.
int file_destructor(void (*destructor)(void*), void* object, void* owner) {
  Dl_info place{};
  const bool is_private = loading != nullptr && ::dladdr(object, &place) != 0 && place.dli_sname == nullptr &&
                          place.dli_fname == loading->path;
  return abi::__cxa_atexit(destructor, object, is_private ? loading->image->entry(DT_INIT_ARRAY) : owner);
}

template <std::size_t index>
int call_checked(void* first, void* second, void* third, void* fourth) {
  if (loading == nullptr) return 1;
  if (at_address<decltype(&call_checked<index>)>(loading->originals[index])(first, second, third, fourth) == 0)
    return 0;
  throw std::runtime_error(std::string(loading->checked[index]) + " has failed");
}

// While it lives, the library calls the functions above in place of those that it imports.
class Interception {
 public:
  explicit Interception(Loading& state) : image_(*state.image) {
    const std::array checkers = {&call_checked<0>, &call_checked<1>};
    for (const auto& [start, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
      for (const auto& relocation :
           std::span(image_.table<Elf64_Rela>(start), image_.number(size) / sizeof(Elf64_Rela))) {
        if (ELF64_R_SYM(relocation.r_info) == 0) continue;
        const Elf64_Sym& symbol = image_.table<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)];
        const std::string_view name = image_.table<char>(DT_STRTAB) + symbol.st_name;
        auto* slot = at_address<std::uintptr_t*>(image_.base + relocation.r_offset);
        if (name == "__cxa_atexit") replace(slot, &file_destructor);
        for (std::size_t index = 0; index < checkers.size(); ++index) {
          if (name.empty() || name != state.checked[index]) continue;
          if (state.originals[index] == 0) state.originals[index] = *slot;
          replace(slot, checkers[index]);
        }
      }
    }
  }
  Interception(const Interception&) = delete;
  Interception& operator=(const Interception&) = delete;
  ~Interception() {
    for (const auto& [slot, original] : replaced_) image_.write(slot, original);
  }

 private:
  template <typename Function>
  void replace(std::uintptr_t* slot, Function* function) {
    replaced_.try_emplace(slot, *slot);  // the two tables may overlap
    image_.write(slot, reinterpret_cast<std::uintptr_t>(function));
  }

  const Image& image_;
  std::map<std::uintptr_t*, std::uintptr_t> replaced_;
};

struct Stub {
  Elf64_Ehdr header;
  std::array<Elf64_Phdr, 3> segments;
  std::array<Elf64_Dyn, 10> dynamic;
  Elf64_Sym no_symbol;
  std::array<Elf64_Word, 4> hash_table;
  Initialiser initialiser;
  // The strings follow.
};

std::string stub_for(const std::string& library) {
  Dl_info ours{};
  ::dladdr(reinterpret_cast<void*>(&stub_for), &ours);
  const std::string strings = '\0' + library + '\0';
  const std::size_t size = sizeof(Stub) + strings.size();
  constexpr std::size_t dynamic = offsetof(Stub, dynamic);
  Stub stub{
      .header = *static_cast<const Elf64_Ehdr*>(ours.dli_fbase),  // for the processor and the ABI
      .segments = {{{PT_LOAD, PF_R | PF_W, 0, 0, 0, size, size, static_cast<Elf64_Xword>(::sysconf(_SC_PAGESIZE))},
                    {PT_DYNAMIC, PF_R | PF_W, dynamic, dynamic, dynamic, sizeof stub.dynamic, sizeof stub.dynamic, 8},
                    {PT_GNU_STACK, PF_R | PF_W}}},
      .dynamic = {{{DT_NEEDED, {1}},
                   {DT_FLAGS_1, {DF_1_INITFIRST}},
                   {DT_INIT_ARRAY, {offsetof(Stub, initialiser)}},
                   {DT_INIT_ARRAYSZ, {sizeof(Initialiser)}},
                   {DT_HASH, {offsetof(Stub, hash_table)}},
                   {DT_SYMTAB, {offsetof(Stub, no_symbol)}},
                   {DT_SYMENT, {sizeof(Elf64_Sym)}},
                   {DT_STRTAB, {sizeof(Stub)}},
                   {DT_STRSZ, {strings.size()}}}},
      .hash_table = {1, 1, 0, 0},
      .initialiser = &hold_back_initialisers};
  stub.header.e_type = ET_DYN;
  stub.header.e_entry = stub.header.e_shoff = stub.header.e_shnum = stub.header.e_shstrndx = 0;
  stub.header.e_phoff = offsetof(Stub, segments);
  stub.header.e_phnum = stub.segments.size();
  return std::string(reinterpret_cast<const char*>(&stub), sizeof stub) + strings;
}

void load_behind_stub(const std::string& library) {
  try {
    std::error_code unusable;
    const std::array<fs::path, 3> parents = {fs::temp_directory_path(unusable), "/dev/shm", "/tmp"};
    const TemporaryFolder folder(*std::find_if(parents.begin(), parents.end() - 1, can_write));
    write_file(folder.path() / "stub", stub_for(library));
    void* stub = ::dlopen((folder.path() / "stub").c_str(), RTLD_NOW | RTLD_LOCAL);
    if (stub == nullptr) return;
    ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    ::dlclose(stub);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): with no temporary folder, the caller loads it
  }
}

std::optional<std::string> run_initialisers(Loading& state) {
  const Image& image = *state.image;
  std::string failure;
  try {
    const Interception interception(state);
    for (const Initialiser initialiser :
         std::span(image.table<Initialiser>(DT_INIT_ARRAY), state.initialisers_size / sizeof(Initialiser))) {
      initialiser(state.argument_count, state.arguments, environ);
    }
    image.write(&image.entry(DT_INIT_ARRAYSZ)->d_un.d_val, state.initialisers_size);
    return std::nullopt;
  } catch (const std::exception& error) {
    failure = error.what();
  } catch (...) {
    failure = "an exception that is no std::exception";
  }
  abi::__cxa_finalize(image.entry(DT_INIT_ARRAY));
  return failure;
}

// A failed library stays mapped, and its list of initialisers stays empty.
bool has_failed(void* library) {
  link_map* map = nullptr;
  if (::dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return false;
  for (const Elf64_Dyn* entry = map->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_INIT_ARRAYSZ) return entry->d_un.d_val == 0;
  }
  return false;
}

}  // namespace

std::optional<std::string> load_guarded(const fs::path& library, const StatusFunctions& checked) {
  if (void* loaded = ::dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
    return has_failed(loaded) ? std::optional<std::string>("they have failed before in this process") : std::nullopt;
  }
  Loading state{.path = library, .checked = checked};
  Loading* outer = std::exchange(loading, &state);
  load_behind_stub(state.path);
  auto failure = state.image ? run_initialisers(state) : std::nullopt;
  loading = outer;
  return failure;
}

}  // namespace fatwood

#else

std::optional<std::string> fatwood::load_guarded(const fs::path& /*library*/, const StatusFunctions& /*checked*/) {
  return std::nullopt;
}

#endif
