#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/path.h"
#include "base/process.h"

namespace fatwood {

enum class Language : std::uint8_t { cxx, cuda, hip };
enum class Product : std::uint8_t { shared_library, program, object };

struct Source {
  fs::path path;  // absolute
  Language language = Language::cxx;
  Arguments flags;  // all but the compiler, -c, the source, -o and dependency-file options
  fs::path object;  // absolute; may be empty. See usual_object
};

// A file that the front end made up, such as load_inline's main.cpp. A Source may name its path. The build compiles
// this text, whatever other builds write to that path meanwhile, and diagnostics name the path.
struct GeneratedFile {
  fs::path path;  // absolute
  std::string text;

  friend bool operator==(const GeneratedFile&, const GeneratedFile&) = default;
};

// What to build. Every front end makes one, and nothing after them knows which it was.
struct Request {
  std::string name;  // for messages, reports and `fatwood explain`
  Product product = Product::shared_library;
  std::vector<Source> sources;
  std::vector<GeneratedFile> generated;

  // A program, by name or path, and its leading arguments.
  Arguments cxx;
  Arguments nvcc;    // empty without CUDA sources
  Arguments hipcc;   // hipcc or ROCm's Clang; empty without HIP sources
  Arguments linker;  // empty to link with cxx

  Arguments link_flags;  // all but the compiler, the objects, -shared and -o

  // Folders whose headers may be sliced, besides system headers.
  std::vector<fs::path> library_roots;

  // If not empty, kernels are compiled when they are first needed, and the library runs this `fatwood` program for
  // that.
  fs::path lazy_compiler;

  fs::path working_directory;  // where relative paths in flags resolve
  Environment environment;     // the tools' whole environment
};

[[nodiscard]] const Arguments& compiler_of(const Request& request, const Source& source);

// Where the plain compiler would write the object of one of the request's sources, and so files that are named after
// it. Unless the source says, that is where torch has it.
[[nodiscard]] fs::path usual_object(const Request& request, const Source& source);

// The text of a source that the front end made up; null for a real file.
[[nodiscard]] const std::string* generated_text(const Request& request, const Source& source);

// Throws Error(missing_file) or, for a folder or a device, Error(bad_value).
void require_source(const fs::path& source);

}  // namespace fatwood
