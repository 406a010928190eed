#include "frontend/direct/file_build.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "flags/editing.h"
#include "flags/suffixes.h"
#include "frontend/direct/file_build_flags.h"
#include "sdk/compilers.h"

namespace fatwood {
namespace {

[[noreturn]] void refuse_files(const std::string& message) { throw Error(ErrorKind::bad_value, message); }

void check_files(const FileBuild& job) {
  check_sources(job.sources);
  const auto identity = identify(job.output);
  if (!job.output.has_filename() || (identity && identity->type != FileType::regular)) {
    refuse_files(fmt::format("The output {} is not a file. Name the file to write.", job.output.native()));
  }
  const FileKind kind = kind_of_file(job.output);
  if ((kind != FileKind::other && kind != FileKind::linker_input) || job.output.extension() == ".a") {
    refuse_files(
        fmt::format("The output {} has the name of a source or an archive. End it in .o for an object, in .so for a "
                    "shared library, or in neither for a program.",
                    job.output.native()));
  }
}

void check_level(const std::string& level) {
  const Arguments levels = {"0", "1", "2", "3", "s", "z", "g", "fast"};
  if (level.empty() || std::ranges::count(levels, level) > 0) return;
  throw Error(ErrorKind::bad_value,
              fmt::format("'{}' is no optimisation level. Use one of {}.", level, fmt::join(levels, ", ")));
}

// The language of the device code, or C++ if there is none.
Language platform_of(const FileBuild& job) {
  const auto has_kind = [&](FileKind kind) { return std::ranges::count(job.sources, kind, kind_of_file) > 0; };
  bool amd = job.ck_dir || has_kind(FileKind::hip);
  bool nvidia = false;
  for (const std::string& name : job.architectures) {
    const bool is_nvidias = name.starts_with("sm_") || name.starts_with("compute_");
    const bool is_amds = name.starts_with("gfx") || name == "amdgcnspirv";
    if (!is_nvidias && !is_amds && name != "native") {
      throw Error(
          ErrorKind::bad_value,
          fmt::format("Unknown arch ({}). Name one such as sm_90 for NVIDIA, gfx90a for AMD, or native.", name));
    }
    nvidia |= is_nvidias;
    amd |= is_amds;
  }
  if (amd && nvidia) {
    throw Error(ErrorKind::bad_value,
                "One build cannot be for both NVIDIA and AMD. With a .hip file, Composable Kernel or a gfx "
                "architecture, leave out the sm_ architectures.");
  }
  if (!amd && (nvidia || has_kind(FileKind::cuda))) return Language::cuda;
  return amd || !job.architectures.empty() ? Language::hip : Language::cxx;
}

FileBuild normalised(FileBuild job) {
  const auto anchor = [&](fs::path& path) { path = job.directory / path; };
  std::ranges::for_each(job.sources, anchor);
  std::ranges::for_each(job.include_paths, anchor);
  anchor(job.output);
  if (job.ck_dir) anchor(*job.ck_dir);
  job.architectures = listed_items(job.architectures);
  // Compilers leave their temporaries in the working directory, and those belong beside the output.
  if (job.save_temps) {
    for (Arguments* flags : {&job.cflags, &job.ldflags}) anchor_paths(*flags, job.directory, Dialect::gnu);
    anchor_paths(job.cuda_cflags, job.directory, dialect_of(platform_of(job)));
    job.directory = job.output.parent_path();
  }
  return job;
}

}  // namespace

bool has_source_suffix(const fs::path& path) {
  const FileKind kind = kind_of_file(path);
  return kind == FileKind::cxx || kind == FileKind::c || kind == FileKind::cuda || kind == FileKind::hip;
}

void check_sources(const std::vector<fs::path>& sources) {
  if (sources.empty()) refuse_files("There is nothing to build. Name at least one source.");
  for (const fs::path& source : sources) {
    require_source(source);
    if (!has_source_suffix(source)) {
      refuse_files(
          fmt::format("{} is no source. Sources end in .cpp, .cc, .cxx, .c, .cu or .hip; objects and libraries "
                      "belong in the linker's flags.",
                      source.native()));
    }
  }
}

Product product_named(const fs::path& output) {
  if (output.extension() == ".o") return Product::object;
  const bool is_library = output.extension() == ".so" || contains(output.filename().native(), ".so.");
  return is_library ? Product::shared_library : Product::program;
}

Request make_request(const FileBuild& job) {
  const FileBuild whole = normalised(job);
  check_files(whole);
  check_level(whole.opt_level);
  Request request{.name = name_of_build(job),
                  .product = product_named(whole.output),
                  .cxx = cxx_command(whole.environment),
                  .link_flags = whole.ldflags,
                  .working_directory = whole.directory,
                  .environment = whole.environment};
  const Language platform = platform_of(whole);
  if (platform == Language::cxx) add_host_sources(request, whole);
  if (platform == Language::cuda) add_cuda_sources(request, whole);
  if (platform == Language::hip) add_hip_sources(request, whole);
  if (request.product == Product::object) request.link_flags.clear();
  return request;
}

// An object's name also tells its kernels from those of every other in a link.
std::string name_of_build(const FileBuild& job) {
  const fs::path output = (job.directory / job.output).lexically_normal();
  return product_named(output) == Product::object ? output : output.filename();
}

}  // namespace fatwood
