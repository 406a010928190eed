// Holds a file's kernels and variables back from CUDA's runtime until one is needed, and then has it compiled.
// Every lazy file of a library has a copy of this, of which the linker keeps one. What it allocates lasts as long as
// the process, since CUDA's runtime may read it at any time.

#pragma once

#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>

#include "runtime/modules.h"

#pragma GCC visibility push(hidden)
namespace fatwood::runtime {

class MemoryFile {
 public:
  MemoryFile() {
    // Clear of the standard streams, which the host may have closed.
    const int first = memfd_create("fatwood", MFD_CLOEXEC);
    descriptor_ = fcntl(first, F_DUPFD_CLOEXEC, 3);
    close(first);
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  [[nodiscard]] std::string content() const {
    const off_t size = lseek(descriptor_, 0, SEEK_END);
    std::string bytes(size > 0 ? size : 0, '\0');
    return pread(descriptor_, bytes.data(), bytes.size(), 0) == size ? bytes : std::string();
  }

 private:
  int descriptor_;
};

class LazyFile {
 public:
  // A kernel, or without a name a variable.
  struct Entity {
    LazyFile* file;
    const void* host;
    const char* name;
    Entity* next_in_file;
    Entity* next_in_bucket;
    bool is_registered;
  };

  LazyFile(const char* program, const char* recipe, const char* recipe_end)
      : program_(program), recipe_(recipe), recipe_end_(recipe_end) {}

  void begin(RegisterAll all) {
    register_all_ = all;
    all(nullptr);
  }

  void add(const void* host, const char* name) {
    entities_ = new Entity{this, host, name, entities_, bucket_of(host), false};
    __atomic_store_n(&bucket_of(host), entities_, __ATOMIC_RELEASE);
  }

  // Does nothing for an address that is no lazy file's. Throws std::runtime_error.
  static void require(const void* host) {
    Entity* entity = __atomic_load_n(&bucket_of(host), __ATOMIC_ACQUIRE);
    while (entity != nullptr && entity->host != host) entity = entity->next_in_bucket;
    if (entity != nullptr && !__atomic_load_n(&entity->is_registered, __ATOMIC_ACQUIRE)) entity->file->supply(*entity);
  }

 private:
  static Entity*& bucket_of(const void* host) {
    constexpr std::uintptr_t count = 4093;
    static Entity* buckets[count];  // NOLINT(*-c-arrays)
    return buckets[reinterpret_cast<std::uintptr_t>(host) % count];
  }

  void supply(const Entity& entity) {
    pthread_mutex_lock(&mutex_);
    try {
      if (!entity.is_registered) register_modules(*new std::string(compile(entity.name)));
      if (!entity.is_registered) throw std::runtime_error("fatwood did not make the kernel that it was asked for");
    } catch (...) {
      pthread_mutex_unlock(&mutex_);
      throw;
    }
    pthread_mutex_unlock(&mutex_);
  }

  // A host that reaps its own children leaves no status, so the answer has to tell that it is whole.
  [[nodiscard]] std::string compile(const char* name) const {
    const MemoryFile input;
    const MemoryFile output;
    const MemoryFile errors;
    int failure = pwrite(input.descriptor(), recipe_, recipe_end_ - recipe_, 0) < 0 ? errno : 0;
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, input.descriptor(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, output.descriptor(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, errors.descriptor(), STDERR_FILENO);
    const char* words[] = {program_, "compile-kernel", name, nullptr};  // NOLINT(*-c-arrays)
    pid_t child = 0;
    if (failure == 0) failure = posix_spawn(&child, program_, &streams, nullptr, const_cast<char**>(words), environ);
    posix_spawn_file_actions_destroy(&streams);
    while (failure == 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    std::string answer = output.content();
    if (answer.size() >= word && number_at(answer, answer.size() - word) == answer.size()) return answer;
    const std::string cause = failure != 0 ? program_ + (": " + std::string(strerror(failure))) : errors.content();
    throw std::runtime_error("Error building " + (name != nullptr ? "the kernel " + std::string(name) : "device code") +
                             " at its first use:\n" + (cause.empty() ? "the compile was stopped" : cause));
  }

  static std::uint64_t number_at(const std::string& answer, std::size_t at) {
    std::uint64_t number = 0;
    memcpy(&number, answer.data() + at, word);
    return number;
  }

  // For each module: whether it has the variables, its kernels' names between line feeds, and its fat binary.
  void register_modules(const std::string& answer) {
    std::size_t at = 0;
    const auto take = [&] {
      const char* field = answer.data() + at + word;
      at += word + number_at(answer, at);
      return field;
    };
    while (at + word < answer.size()) {
      const bool has_variables = *take() == '1';
      const char* names = take();
      void** module = __cudaRegisterFatBinary(new Fatbin(take()));
      const auto is_here = [&](const Entity& entity) {
        if (entity.is_registered || entity.name == nullptr) return !entity.is_registered && has_variables;
        return strstr(names, ('\n' + std::string(entity.name) + '\n').c_str()) != nullptr;
      };
      for (const Entity* entity = entities_; entity != nullptr; entity = entity->next_in_file) {
        if (entity->name != nullptr && is_here(*entity)) add_kernel(module, entity->host, entity->name);
      }
      if (has_variables) register_all_(module);
      complete(module);
      for (Entity* entity = entities_; entity != nullptr; entity = entity->next_in_file) {
        if (is_here(*entity)) __atomic_store_n(&entity->is_registered, true, __ATOMIC_RELEASE);
      }
    }
  }

  static constexpr std::size_t word = 8;

  const char* program_;
  const char* recipe_;
  const char* recipe_end_;
  RegisterAll register_all_ = nullptr;
  Entity* entities_ = nullptr;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

// This is called with `all`, and through that again with each kernel and variable.
inline void register_lazily(LazyFile& file, RegisterAll all, const void* host, const char* name) {
  all != nullptr ? file.begin(all) : file.add(host, name);
}

}  // namespace fatwood::runtime
#pragma GCC visibility pop
