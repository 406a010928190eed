// The library that is preloaded into compilers. It stands in for the C library's functions that take a path, start a
// program or read a variable, and writes each call to the log of log.h.
//
// An allocator may call open, readlink or getenv while it starts, when dlsym would call it back. Those go straight to
// the system, so this library must be the last that is preloaded.
#include <alloca.h>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "observer/log.h"

extern "C" [[gnu::weak]] const char* gnu_get_libc_version();

namespace {

using fatwood::observer::Event;
using fatwood::observer::Record;

char* shared_log = nullptr;
std::uint64_t log_size = 0;
std::uint32_t origin = 0;
const DIR* last_listed = nullptr;

char* find_variable(const char* name) {
  const std::size_t size = std::strlen(name);
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name, size) == 0 && (*entry)[size] == '=') return *entry + size + 1;
  }
  return nullptr;
}

std::uint64_t claim(char* log, std::uint64_t size) {
  return sizeof size + __atomic_fetch_add(reinterpret_cast<std::uint64_t*>(log), size, __ATOMIC_RELAXED);
}

bool open_log() {
  if (__atomic_load_n(&shared_log, __ATOMIC_ACQUIRE) != nullptr) return true;
  const char* path = find_variable(fatwood::observer::log_variable);
  const long file = path == nullptr ? -1 : syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
  if (file < 0) return false;
  log_size = syscall(SYS_lseek, file, 0L, SEEK_END);
  void* address = mmap(nullptr, log_size, PROT_READ | PROT_WRITE, MAP_SHARED, static_cast<int>(file), 0);
  syscall(SYS_close, file);
  if (address == MAP_FAILED) return false;
  madvise(address, log_size, MADV_RANDOM);  // reading ahead would fill megabytes with zeros
  __atomic_store_n(&shared_log, static_cast<char*>(address), __ATOMIC_RELEASE);
  return true;
}

void append(Record record, const char* text = "", const char* folder = "") {
  const int error = errno;
  if (open_log()) {
    record.folder_size = std::strlen(folder);
    record.text_size = std::strlen(text);
    record.size = (sizeof record + record.folder_size + record.text_size + 7) & ~7U;
    const std::uint64_t offset = claim(shared_log, record.size);
    if (origin == 0) origin = offset;
    record.origin = origin;
    if (offset + record.size <= log_size) {
      char* place = shared_log + offset;
      Event event = record.event;
      record.event = Event::unfinished;
      std::memcpy(place, &record, sizeof record);
      std::memcpy(place + sizeof record, folder, record.folder_size);
      std::memcpy(place + sizeof record + record.folder_size, text, record.text_size);
      __atomic_store(&reinterpret_cast<Record*>(place)->event, &event, __ATOMIC_RELEASE);
    }
  }
  errno = error;
}

void read_link(const char* link, char (&target)[PATH_MAX]) {
  const long size = syscall(SYS_readlinkat, AT_FDCWD, link, target, PATH_MAX - 1);
  target[size < 0 ? 0 : size] = '\0';
}

[[gnu::noinline]] void append_path(Record record, int folder, const char* path) {
  if (path == nullptr || *path == '\0') return;
  if (*path == '/') return append(record, path);
  const int error = errno;
  char start[PATH_MAX];
  if (folder != AT_FDCWD) {
    char link[32];
    std::snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
    read_link(link, start);
  } else if (syscall(SYS_getcwd, start, sizeof start) < 0) {
    *start = '\0';
  }
  append(record, path, start);
  errno = error;
}

void note(Event event, const char* path, int folder = AT_FDCWD) { append_path({.event = event}, folder, path); }

void note_process(Event event, pid_t process, const char* program = "") {
  append({.process = static_cast<std::uint32_t>(process), .event = event}, program);
}

Event outcome(bool succeeded, Event success) {
  if (succeeded) return success;
  return errno == ENOENT ? Event::absent : Event::probed;
}

void note_open(int file, bool writes, const char* path, int folder = AT_FDCWD) {
  if (writes) return note(Event::written, path, folder);
  Record record{.event = outcome(file >= 0, Event::read)};
  struct stat status {};
  if (file >= 0 && syscall(SYS_fstat, file, &status) == 0) {
    record.changed_ns = status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec;
    record.file_size = status.st_size;
    if (S_ISDIR(status.st_mode)) record.event = Event::found;
  }
  append_path(record, folder, path);
}

int open_at(int folder, const char* path, int flags, mode_t mode) {
  const int file = static_cast<int>(syscall(SYS_openat, folder, path, flags | O_LARGEFILE, mode));
  const bool writes = (flags & O_ACCMODE) == O_WRONLY || (flags & (O_CREAT | O_TRUNC)) != 0;
  if ((flags & O_PATH) != 0) {
    note(outcome(file >= 0, Event::probed), path, folder);
  } else {
    note_open(file, writes, path, folder);
  }
  return file;
}

ssize_t read_link_at(int folder, const char* path, char* target, std::size_t size) {
  const ssize_t result = syscall(SYS_readlinkat, folder, path, target, size);
  note(outcome(result >= 0, Event::probed), path, folder);
  return result;
}

int looked_up(int result, int folder, const char* path, int flags = 0) {
  note(outcome(result == 0, (flags & AT_SYMLINK_NOFOLLOW) != 0 ? Event::probed : Event::found), path, folder);
  return result;
}

// On 64-bit systems the kernel's structure is the C library's, whose older functions dlsym may not find.
int stat_at(int folder, const char* path, void* out, int flags) {
  return looked_up(static_cast<int>(syscall(SYS_newfstatat, folder, path, out, flags)), folder, path, flags);
}

FILE* opened(FILE* stream, const char* path, const char* mode) {
  note_open(stream == nullptr ? -1 : fileno(stream), *mode != 'r', path);
  return stream;
}

DIR* listed(DIR* folder) {
  if (folder != last_listed) note(Event::listed, ".", dirfd(folder));
  last_listed = folder;
  return folder;
}

int wrote(int result, const char* path, int folder = AT_FDCWD) {
  if (result >= 0) note(Event::written, path, folder);
  return result;
}

template <class Execute>
int executed(const char* program, const Execute& execute) {
  note_process(Event::executing, getpid(), program);
  const int result = execute();
  note_process(Event::not_executed, getpid());
  return result;
}

// For execl and its kin. `execute` gets the words as an array, and the list where that ends.
template <class Execute>
int with_words(const char* first, va_list list, const Execute& execute) {
  va_list copy;
  va_copy(copy, list);
  std::size_t count = 2;
  while (va_arg(copy, char*) != nullptr) ++count;
  va_end(copy);
  auto** words = static_cast<const char**>(alloca(count * sizeof(char*)));
  words[0] = first;
  for (std::size_t index = 1; index < count; ++index) words[index] = va_arg(list, char*);
  return execute(const_cast<char**>(words), list);
}

template <class Spawn>
int spawned(pid_t* child, const char* program, const Spawn& spawn) {
  pid_t own = 0;
  if (child == nullptr) child = &own;
  const int error = spawn(child);
  if (error == 0) note_process(Event::spawned, *child, program);
  return error;
}

void* find_next(void*& known, const char* name) {
  if (known == nullptr) known = dlsym(RTLD_NEXT, name);
  return known;
}

[[gnu::destructor]] void note_libraries() {
  const auto each = [](dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
    if (std::strchr(library->dlpi_name, '/') != nullptr) note(Event::loaded, library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(each, nullptr);
}

[[gnu::constructor]] void note_start(int count, char** arguments) {
  const auto* name = reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  char program[PATH_MAX];
  read_link("/proc/self/exe", program);
  note(Event::started, *program != '\0' ? program : name);
  append_path({.process = static_cast<std::uint32_t>(getpid()), .event = Event::named}, AT_FDCWD, name);
  note_libraries();
  // Other C libraries give a constructor no arguments.
  for (int index = 1; gnu_get_libc_version != nullptr && index < count; ++index) {
    append({.event = Event::argument}, arguments[index]);
  }
}

}  // namespace

// The headers declare these functions too, each release in its own way, so ours have other names in the source.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define HOOK(result, name, ...)                                                             \
  extern "C" [[gnu::visibility("default")]] result hook_##name(__VA_ARGS__) __asm__(#name); \
  [[maybe_unused]] static void* next_##name;                                                \
  result hook_##name(__VA_ARGS__)
#define NEXT(name) reinterpret_cast<decltype(&hook_##name)>(find_next(next_##name, #name))

#define WITH_MODE(folder)                                                                                    \
  va_list list;                                                                                              \
  va_start(list, flags);                                                                                     \
  const mode_t mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(list, mode_t) : 0; \
  va_end(list);                                                                                              \
  return open_at(folder, path, flags, mode)

// Each of these has a twin whose name ends in 64. The names with underscores are those of fortified and of old
// programs.
#define FILE_HOOKS(n)                                                                                                  \
  HOOK(int, open##n, const char* path, int flags, ...) { WITH_MODE(AT_FDCWD); }                                        \
  HOOK(int, openat##n, int folder, const char* path, int flags, ...) { WITH_MODE(folder); }                            \
  HOOK(int, __open##n##_2, const char* path, int flags) { return open_at(AT_FDCWD, path, flags, 0); }                  \
  HOOK(int, __openat##n##_2, int folder, const char* path, int flags) { return open_at(folder, path, flags, 0); }      \
  HOOK(int, creat##n, const char* path, mode_t mode) {                                                                 \
    return open_at(AT_FDCWD, path, O_CREAT | O_WRONLY | O_TRUNC, mode);                                                \
  }                                                                                                                    \
  HOOK(FILE*, fopen##n, const char* path, const char* mode) { return opened(NEXT(fopen##n)(path, mode), path, mode); } \
  HOOK(FILE*, freopen##n, const char* path, const char* mode, FILE* stream) {                                          \
    return opened(NEXT(freopen##n)(path, mode, stream), path, mode);                                                   \
  }                                                                                                                    \
  HOOK(int, stat##n, const char* path, void* out) { return stat_at(AT_FDCWD, path, out, 0); }                          \
  HOOK(int, lstat##n, const char* path, void* out) { return stat_at(AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW); }       \
  HOOK(int, fstatat##n, int folder, const char* path, void* out, int flags) {                                          \
    return stat_at(folder, path, out, flags);                                                                          \
  }                                                                                                                    \
  HOOK(int, __xstat##n, int /*version*/, const char* path, void* out) { return hook_stat##n(path, out); }              \
  HOOK(int, __lxstat##n, int /*version*/, const char* path, void* out) { return hook_lstat##n(path, out); }            \
  HOOK(int, __fxstatat##n, int /*version*/, int folder, const char* path, void* out, int flags) {                      \
    return stat_at(folder, path, out, flags);                                                                          \
  }                                                                                                                    \
  HOOK(void*, readdir##n, DIR* folder) { return NEXT(readdir##n)(listed(folder)); }                                    \
  HOOK(int, mkstemp##n, char* path) { return wrote(NEXT(mkstemp##n)(path), path); }                                    \
  HOOK(int, mkstemps##n, char* path, int suffix) { return wrote(NEXT(mkstemps##n)(path, suffix), path); }

FILE_HOOKS()
FILE_HOOKS(64)

HOOK(int, statx, int folder, const char* path, int flags, unsigned mask, void* out) {
  if (NEXT(statx) == nullptr) return static_cast<int>(syscall(-1));  // a program that tests for it falls back on ENOSYS
  return looked_up(NEXT(statx)(folder, path, flags, mask, out), folder, path, flags);
}
HOOK(int, access, const char* path, int mode) { return looked_up(NEXT(access)(path, mode), AT_FDCWD, path); }
HOOK(int, eaccess, const char* path, int mode) { return looked_up(NEXT(eaccess)(path, mode), AT_FDCWD, path); }
HOOK(int, euidaccess, const char* path, int mode) { return looked_up(NEXT(euidaccess)(path, mode), AT_FDCWD, path); }
HOOK(int, faccessat, int folder, const char* path, int mode, int flags) {
  return looked_up(NEXT(faccessat)(folder, path, mode, flags), folder, path, flags);
}
HOOK(ssize_t, readlink, const char* path, char* out, std::size_t size) {
  return read_link_at(AT_FDCWD, path, out, size);
}
HOOK(ssize_t, readlinkat, int folder, const char* path, char* out, std::size_t size) {
  return read_link_at(folder, path, out, size);
}
HOOK(char*, realpath, const char* path, char* out) {
  char own[PATH_MAX];  // dlsym may give the oldest version, which needs a buffer
  char* result = NEXT(realpath)(path, out != nullptr ? out : own);
  note(outcome(result != nullptr, Event::found), path);
  return result == own ? strdup(own) : result;
}
HOOK(char*, __realpath_chk, const char* path, char* out, std::size_t /*size*/) { return hook_realpath(path, out); }
HOOK(char*, canonicalize_file_name, const char* path) { return hook_realpath(path, nullptr); }
HOOK(void*, opendir, const char* path) {
  void* folder = NEXT(opendir)(path);
  note(outcome(folder != nullptr, Event::found), path);
  return folder;
}
HOOK(int, closedir, void* folder) {
  last_listed = nullptr;
  return NEXT(closedir)(folder);
}

HOOK(int, mkdir, const char* path, mode_t mode) { return wrote(NEXT(mkdir)(path, mode), path); }
HOOK(int, unlink, const char* path) { return wrote(NEXT(unlink)(path), path); }
HOOK(int, unlinkat, int folder, const char* path, int flags) {
  return wrote(NEXT(unlinkat)(folder, path, flags), path, folder);
}
HOOK(int, remove, const char* path) { return wrote(NEXT(remove)(path), path); }
HOOK(int, rename, const char* from, const char* to) { return wrote(wrote(NEXT(rename)(from, to), from), to); }

HOOK(int, execve, const char* path, char** words, char** variables) {
  const int result = executed(path, [&] { return NEXT(execve)(path, words, variables); });
  return looked_up(result, AT_FDCWD, path);
}
HOOK(int, execv, const char* path, char** words) { return hook_execve(path, words, environ); }
HOOK(int, execvpe, const char* name, char** words, char** variables) {
  return executed(name, [&] { return NEXT(execvpe)(name, words, variables); });
}
HOOK(int, execvp, const char* name, char** words) { return hook_execvpe(name, words, environ); }
HOOK(int, fexecve, int file, char** words, char** variables) {
  return executed("", [&] { return NEXT(fexecve)(file, words, variables); });
}
#define LIST_HOOK(name, call)                                                                                      \
  HOOK(int, name, const char* path, const char* first, ...) {                                                      \
    va_list list;                                                                                                  \
    va_start(list, first);                                                                                         \
    const int result = with_words(first, list, [&](char** words, [[maybe_unused]] va_list rest) { return call; }); \
    va_end(list);                                                                                                  \
    return result;                                                                                                 \
  }
LIST_HOOK(execl, hook_execv(path, words))
LIST_HOOK(execlp, hook_execvp(path, words))
LIST_HOOK(execle, hook_execve(path, words, va_arg(rest, char**)))
HOOK(int, posix_spawn, pid_t* child, const char* path, void* actions, void* options, char** words, char** variables) {
  return spawned(child, path,
                 [&](pid_t* id) { return NEXT(posix_spawn)(id, path, actions, options, words, variables); });
}
HOOK(int, posix_spawnp, pid_t* child, const char* name, void* actions, void* options, char** words, char** variables) {
  return spawned(child, name,
                 [&](pid_t* id) { return NEXT(posix_spawnp)(id, name, actions, options, words, variables); });
}

// The C library goes by the caller's run path, and so must find the caller's return address on the stack.
HOOK(void*, dlopen, const char* name, int flags) {
  if (name != nullptr && std::strchr(name, '/') != nullptr) note(Event::loaded, name);
  return NEXT(dlopen)(name, flags);
}
HOOK(int, dlclose, void* library) {
  note_libraries();
  return NEXT(dlclose)(library);
}

HOOK(char*, getenv, const char* name) {
  append({.event = Event::variable}, name);
  return find_variable(name);
}
HOOK(char*, secure_getenv, const char* name) { return hook_getenv(name); }

// GCC and Clang call it when they expand __DATE__, __TIME__ or __TIMESTAMP__, and only then.
HOOK(void*, localtime, const void* time) {
  append({.event = Event::asked_time});
  return NEXT(localtime)(time);
}

HOOK(int, connect, int socket, const void* address, unsigned size) {
  const int result = NEXT(connect)(socket, address, size);
  if (result == 0 || errno == EINPROGRESS) append({.event = Event::connected});
  return result;
}
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
