#include "driver/kernel_repo/kernel.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "driver/building.h"
#include "driver/extension/build_folder.h"
#include "driver/kernel_repo/package.h"
#include "driver/kernel_repo/publish.h"
#include "flags/suffixes.h"
#include "frontend/kernel_repo/backend.h"
#include "frontend/kernel_repo/request.h"
#include "hipify/hipify.h"
#include "plan/module_name.h"

namespace fatwood::kernels {
namespace {

// The listed files, and the headers beside them that a repo may have forgotten to list.
std::set<fs::path> naming_files(const KernelRequest& planned) {
  std::set<fs::path> files(planned.listed_files.begin(), planned.listed_files.end());
  std::set<fs::path> folders(planned.include_paths.begin(), planned.include_paths.end());
  for (const fs::path& file : files) folders.insert(file.parent_path());
  for (const fs::path& folder : folders) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      if (kind_of_file(entry.path()) == FileKind::header) files.insert(entry.path());
    }
  }
  return files;
}

// The same wherever the repo is, and however build.toml is spelled.
Digest digest_of_code(const KernelRequest& planned, const fs::path& repo) {
  Hasher hasher;
  const auto add_portably = [&](const std::string& text) {
    hasher.add(replace_all(replace_all(text, planned.request.working_directory.native(), ""), repo.native(), ""));
  };
  for (const fs::path& file : naming_files(planned)) {
    add_portably(file);
    hasher.add(try_digest_file(file).value_or(Digest()));
  }
  for (const Source& source : planned.request.sources) std::ranges::for_each(source.flags, add_portably);
  std::ranges::for_each(planned.request.link_flags, add_portably);
  return hasher.finish();
}

std::string ops_name_for(const Manifest& manifest, const std::string& backend, const Hasher& content) {
  constexpr std::size_t digits = 12;
  return fmt::format("_{}_{}_{}", manifest.python_name, backend, content.finish().hex().substr(0, digits));
}

// All that is known before a compiler runs.
struct Preparation {
  Manifest manifest;
  Identity identity;
  Package package;
  Hasher content;
  Request request;
};

Preparation prepare_kernel(const Job& job, const Caller& caller, const BuildOptions& options) {
  Preparation ready{.manifest = read_manifest(job.repo, caller.warn), .identity = {.windows = caller.torch.windows}};
  const Manifest& manifest = ready.manifest;
  require_within(manifest.torch, caller.torch.release, "torch");
  const std::string& backend = ready.identity.backend = choose_backend(manifest, job, caller);
  ready.package = read_package(manifest, job.repo);
  // `kernels` takes a module of that name for one that it has loaded itself.
  ready.content.add(std::uint64_t{job.for_staging}).add(static_cast<std::uint64_t>(manifest.version));
  // Python code registers operators too.
  for (const auto& [path, text] : ready.package) ready.content.add(path).add(digest_of(text));
  if (manifest.python_only) {
    if (backend == "rocm") ready.identity.architectures = manifest.binding.rocm_targets;
    for (const CudaTarget& target : manifest.binding.cuda_targets) {
      if (backend == "cuda") ready.identity.architectures.push_back(target.text());
    }
    return ready;
  }
  KernelRequest planned = make_kernel_request(manifest, backend, job, caller,
                                              Prober(Store(options.store), Cancellation(options.interrupted)));
  ready.content.add(digest_of_code(planned, job.repo));
  ready.identity.architectures = planned.architectures;
  ready.request = std::move(planned.request);
  make_folders(ready.request.generated[0].path.parent_path());
  write_generated_files(ready.request.generated);
  ready.request.generated.clear();
  if (backend == "rocm")
    hipify_request(ready.request, planned.include_paths, caller, Store(options.store),
                   Cancellation(options.interrupted));
  return ready;
}

// A header in some other folder, or a new compiler, changes the library and not the name. Then the name has to move on.
BuildResult build_under_free_name(Preparation& ready, const TorchInstall& torch, const BuildOptions& options,
                                  const std::map<std::string, std::string>& loaded) {
  for (;; ready.content.add("taken")) {
    const std::string& name = ready.identity.ops_name =
        ops_name_for(ready.manifest, ready.identity.backend, ready.content);
    rename_module(ready.request, name);
    const auto taken = loaded.find(name);
    if (taken == loaded.end()) return build_or_advise(ready.request, options, &torch);
    if (auto result = build_if_still(taken->second, ready.request, options, &torch)) return std::move(*result);
  }
}

}  // namespace

Kernel build_kernel(const Job& job, const Caller& caller, const BuildOptions& options,
                    const std::map<std::string, std::string>& loaded) {
  Preparation ready =
      reporting_failure(job.repo.filename().native(), options, [&] { return prepare_kernel(job, caller, options); });
  const Manifest& manifest = ready.manifest;
  Identity& identity = ready.identity;
  BuildResult result;
  if (manifest.python_only) {
    identity.ops_name = ops_name_for(manifest, identity.backend, ready.content);
    report(manifest.python_name, options, result);
  } else {
    result = build_under_free_name(ready, caller.torch, options, loaded);
    ready.package[library_name(identity)] = read_file(result.artifact);
  }

  const Dependencies dependencies = manifest.dependencies_for(identity.backend);
  Kernel kernel{.ops_name = identity.ops_name,
                .backend = identity.backend,
                .python_dependencies = dependencies.python,
                .needs_other_kernels = !dependencies.kernels.empty()};
  add_operators_module(ready.package, manifest, identity);
  if (job.for_staging || kernel.needs_other_kernels) add_metadata(ready.package, manifest, identity);
  kernel.folder = job.for_staging ? publish_variant(ready.package, job.repo,
                                                    variant_name(manifest, identity.backend, caller.torch), caller.warn)
                                  : publish_private_copy(ready.package, work_folder(manifest, job));
  if (!manifest.python_only) {
    const fs::path library = kernel.folder / library_name(identity);
    kernel.library = {.version = {identity.ops_name, result.digest.hex()},
                      .visible = library,
                      .loadable = library,
                      .registrations = find_registrations(ready.package[library_name(identity)])};
  }
  return kernel;
}

}  // namespace fatwood::kernels
