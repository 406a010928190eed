#include "bindings/cluster.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/crypto.h"
#include "bindings/arguments.h"
#include "bindings/in_engine.h"
#include "driver/extension/cluster.h"
#include "engine/cluster/job.h"
#include "engine/exchange.h"

namespace fatwood::bindings {
namespace {

// For the engine's functions of a call, a caller and options.
template <typename Function>
auto apply_to_call(nb::handle python_call, nb::handle install, nb::handle host_methods, bool again, Function function) {
  const TorchCall call = read_call(python_call);
  Host host(host_methods);
  return in_engine(call.name, install, host, [&](const Caller& caller, BuildOptions& options) {
    options.rebuild &= !again;
    return function(call, caller, options);
  });
}

template <typename Action>
void with_options(const Action& action) {
  Host nobody{nb::none()};
  in_engine("", nb::none(), nobody, [&](const Caller&, BuildOptions& options) {
    options.notice = nullptr;
    action(options);
    return true;
  });
}

}  // namespace

void define_cluster_functions(nb::module_& module) {
  module.def("find", [](nb::handle call, nb::handle install, nb::handle host, bool again) {
    return apply_to_call(call, install, host, again, find_extension);
  });
  module.def("describe_compilers", [](nb::handle call, nb::handle install, nb::handle host) {
    return apply_to_call(call, install, host, true, describe_extension_compilers);
  });
  module.def("export_extension", [](nb::handle call, nb::handle install, nb::handle host) {
    const std::string bundle = apply_to_call(call, install, host, true, export_extension);
    return nb::bytes(bundle.data(), bundle.size());
  });
  module.def("import_extension", [](const nb::bytes& bundle) {
    const std::string_view bytes(bundle.c_str(), bundle.size());
    with_options([&](const BuildOptions& options) { import_bundle(bytes, options); });
  });
  module.def("answer_job", [](const nb::bytes& job, const std::vector<nb::bytes>& inputs) {
    const std::string_view job_bytes(job.c_str(), job.size());
    std::vector<std::string_view> files;
    files.reserve(inputs.size());
    for (const nb::bytes& input : inputs) files.emplace_back(input.c_str(), input.size());
    std::string answer;
    with_options([&](const BuildOptions& options) {
      answer = answer_job(job_bytes, files, Store(options.store), Cancellation(options.interrupted));
    });
    return nb::bytes(answer.data(), answer.size());
  });
  module.def("report_failure", [](const nb::bytes& name, const nb::bytes& error) {
    const std::string_view name_text(name.c_str(), name.size());
    const std::string_view error_text(error.c_str(), error.size());
    with_options([&](const BuildOptions& options) { report_failure(name_text, options, error_text, 0); });
  });
  module.def("trusted_keys", [] {
    std::string list;
    with_options([&](const BuildOptions& options) {
      for (const std::string& key : options.keys.trusted) list += "caller:" + to_base64(key) + ' ';
    });
    return list;
  });
  module.def("job_variables", [] {
    std::vector<std::string> names;
    const auto kinds = {VariableKind::request, VariableKind::tool, VariableKind::hip_tool};
    for (const auto& [name, value] : variables_of(current_environment(), kinds)) names.push_back(name);
    return names;
  });
}

}  // namespace fatwood::bindings
