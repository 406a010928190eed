#include "driver/extension/extension.h"

#include "base/error.h"
#include "base/files.h"
#include "driver/extension/build_folder.h"
#include "export/compile_commands.h"
#include "hipify/hipify.h"
#include "plan/module_name.h"
#include "sdk/cuda/toolkit.h"
#include "sdk/visual_studio/visual_studio.h"

namespace fatwood {
namespace {

Request request_even_without_toolkit(const TorchCall& call, const Caller& caller, const BuildOptions& options) {
  try {
    return make_request(call, caller);
  } catch (const NoToolkit&) {
    if (caller.torch.cuda_version.empty()) throw;
    Caller imagining = caller;
    imagining.imagine_toolkit = true;
    try {
      if (Request request = make_request(call, imagining); find_anywhere(request, options)) return request;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::interrupted) throw;
    }
    throw;
  }
}

void make_build_directory(const Request& request, const BuildOptions& options) {
  try {
    make_folders(request.working_directory);
  } catch (const Error&) {
    // On a file system that is read-only throughout, the product is loaded from the store.
    if (!find_fresh(request, options)) throw;
  }
}

Request prepare(const TorchCall& call, const Caller& caller, const BuildOptions& options) {
  return reporting_failure(call.name, options, [&] {
    Request request = request_even_without_toolkit(call, caller, options);
    // The first has to see every kernel, and the second must start no compiler later either.
    if (options.verify || options.no_compile) request.lazy_compiler.clear();
    if (caller.torch.windows)
      request.environment =
          with_visual_studio(request.environment, Prober(Store(options.store), Cancellation(options.interrupted)));
    const std::vector<GeneratedFile> for_people = request.generated;
    if (needs_hipify(call, caller))
      hipify_request(request, call.include_paths, caller, Store(options.store), Cancellation(options.interrupted));
    make_build_directory(request, options);
    write_generated_files(for_people);
    leave_compile_commands(request);
    return request;
  });
}

Extension hand_over(const TorchCall& call, const TorchInstall& torch, const std::string& module_name,
                    const BuildResult& result) {
  const char* suffix = torch.windows ? (call.standalone ? ".exe" : ".pyd") : (call.standalone ? "" : ".so");
  const fs::path visible = call.build_directory / (module_name + suffix);
  const fs::path loadable = deliver(result, visible, call.standalone ? Product::program : Product::shared_library);
  // A library is loaded by the time that its path is returned, but a program is started later.
  const bool is_delivered = !call.standalone && (loadable != result.artifact || result.is_at(visible));
  return {.version = {module_name, result.digest.hex()},
          .visible = is_delivered ? visible : loadable,
          .loadable = loadable,
          .registrations = find_registrations(MappedFile(result.artifact).text())};
}

}  // namespace

Extension build_extension(const TorchCall& call, const Caller& caller, const BuildOptions& options,
                          const std::vector<Version>& loaded, const std::string& unused_name) {
  Request request = prepare(call, caller, options);
  for (const Version& version : loaded) {
    rename_module(request, version.module_name);
    if (const auto result = build_if_still(version.digest, request, options, &caller.torch)) {
      return hand_over(call, caller.torch, version.module_name, *result);
    }
  }
  rename_module(request, unused_name);
  return hand_over(call, caller.torch, unused_name, build_or_advise(request, options, &caller.torch));
}

bool find_extension(const TorchCall& call, const Caller& caller, const BuildOptions& options) {
  const auto result = find_anywhere(prepare(call, caller, options), options);
  if (!result) return false;
  report(call.name, options, *result);
  static_cast<void>(hand_over(call, caller.torch, call.name, *result));
  return true;
}

void build_batch(std::span<const BatchItem> items, const Caller& caller, const BuildOptions& options,
                 const BatchOptions& batch) {
  std::vector<BatchJob> jobs;
  jobs.reserve(items.size());
  for (const BatchItem& item : items) {
    const auto work = [&item, &caller](const BuildOptions& own) {
      static_cast<void>(build_extension(item.call, caller, own, {}, item.call.name));
    };
    jobs.push_back({work, item.verbose});
  }
  run_batch(jobs, options, batch);
}

}  // namespace fatwood
