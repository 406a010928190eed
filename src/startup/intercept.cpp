// Preloaded into every process below `fatwood run`. Build tools name compilers by absolute paths, and pip replaces
// PYTHONPATH, so no variable could reach either. It acts once, before main, and replaces no function.

#include <alloca.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

extern "C" __attribute__((weak)) const char* gnu_get_libc_version();

namespace {

bool has_compilers_name(const char* name) {
  return std::strstr(name, "++") != nullptr || std::strstr(name, "gcc") != nullptr ||
         std::strstr(name, "clang") != nullptr || std::strcmp(name, "cc") == 0 || std::strcmp(name, "nvcc") == 0 ||
         std::strcmp(name, "hipcc") == 0;
}

// The launcher looks more closely, and runs anything else as it is.
bool may_compile(int count, char** words) {
  for (int index = 1; index < count; ++index) {
    if (std::strcmp(words[index], "-c") == 0 || std::strcmp(words[index], "--compile") == 0) return true;
  }
  return false;
}

void launch(const char* program, const char* compiler, int count, char** words) {
  auto** all = static_cast<const char**>(alloca(sizeof(char*) * (count + 2)));
  all[0] = program;
  all[1] = compiler;
  for (int index = 1; index <= count; ++index) all[index + 1] = words[index];
  execv(program, const_cast<char**>(all));
}

void put_first_on_pythons_path(const char* folder) {
  const char* path = std::getenv("PYTHONPATH");
  if (path == nullptr || *path == '\0') {
    setenv("PYTHONPATH", folder, 1);
    return;
  }
  const std::size_t length = std::strlen(folder);
  if (std::strncmp(path, folder, length) == 0) return;
  auto* both = static_cast<char*>(alloca(length + std::strlen(path) + 2));
  std::memcpy(both, folder, length);  // NOLINT(bugprone-not-null-terminated-result): the rest follows
  both[length] = ':';
  std::memcpy(both + length + 1, path, std::strlen(path) + 1);
  setenv("PYTHONPATH", both, 1);
}

// Only glibc gives a constructor the arguments.
__attribute__((constructor)) void start(int count, char** words) {
  const char* program = std::getenv("FATWOOD_RUN");
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel passes it
  const auto* path = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  if (gnu_get_libc_version == nullptr || program == nullptr || *program != '/' || path == nullptr || count < 1) return;
  const auto name_of = [](const char* file) {
    return std::strrchr(file, '/') == nullptr ? file : std::strrchr(file, '/') + 1;
  };
  const char* folder = std::getenv("FATWOOD_STARTUP");
  const auto is_named = [&](const char* start) {
    return std::strncmp(name_of(words[0]), start, std::strlen(start)) == 0;
  };
  if (folder != nullptr && is_named("python") && !is_named("python2")) put_first_on_pythons_path(folder);
  // A script's interpreter has other arguments than the script. The compiler that it starts will come here itself.
  const bool is_started_directly = std::strcmp(name_of(path), name_of(words[0])) == 0;
  if (is_started_directly && has_compilers_name(name_of(path)) && may_compile(count, words)) {
    launch(program, path, count, words);
  }
}

}  // namespace
