#pragma once

#include <nanobind/nanobind.h>

#include <exception>
#include <string_view>

#include "base/process.h"
#include "bindings/arguments.h"
#include "bindings/errors.h"
#include "bindings/gil.h"
#include "bindings/host.h"
#include "engine/build.h"
#include "sdk/caller.h"

namespace fatwood::bindings {

// Runs `work(caller, options)` without the GIL, and raises what it throws as a failure of the named extension.
template <typename Work>
auto in_engine(std::string_view name, nb::handle install, Host& host, const Work& work) {
  // The environment is read under the GIL, so no Python thread changes it meanwhile.
  const Caller caller{.torch = install.is_none() ? TorchInstall() : read_install(install),
                      .environment = current_environment(),
                      .visible_gpus = [&] { return host.visible_gpus(); },
                      .warn = [&](std::string_view text) { host.warn(text); },
                      .visible_amd_gpus = [&] { return host.visible_amd_gpus(); },
                      .hipify = [&](const fs::path& file) { return host.hipify(file); }};
  std::invoke_result_t<Work, const Caller&, BuildOptions&> result{};
  std::exception_ptr failure;
  const auto chores = std::make_shared<Chores>();
  try {
    const WithoutGil others_may_run;
    BuildOptions options = BuildOptions::from_environment(caller.environment);
    options.interrupted = [&] { return host.interrupted(); };
    options.notice = [&](std::string_view text) { host.tell("notice", text); };
    options.chores = chores;
    if (!options.ray_address.empty()) options.python = Host::python();
    result = work(caller, options);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  host.rethrow_kept();
  if (!chores->empty()) host.do_later(chores);
  if (failure) raise_in_python(failure, name);
  return result;
}

}  // namespace fatwood::bindings
