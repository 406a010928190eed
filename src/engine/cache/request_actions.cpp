#include "engine/cache/request_actions.h"

#include <algorithm>

#include "base/machine.h"
#include "flags/parser.h"
#include "flags/summary.h"
#include "toolchain/link/device_link.h"
#include "toolchain/nvcc/nvcc.h"
#include "toolchain/tools.h"
#include "toolchain/wrapper.h"

namespace fatwood {
namespace {

// Adds the tools' fingerprints to `fingerprints`.
Digest digest_of_tools(const Arguments& command, const Surroundings& here, Fingerprints& fingerprints) {
  Hasher hasher;
  hasher.add(command);
  for (Fingerprint& fingerprint : visible_tools(command, here)) {
    hasher.add(fingerprint.subject).add(fingerprint.state);
    if (std::ranges::count(fingerprints, fingerprint) == 0) fingerprints.push_back(std::move(fingerprint));
  }
  return hasher.finish();
}

// nvcc, and the host compilers that it is told to use.
Arguments nvcc_and_hosts(const Request& request) {
  Arguments words = request.nvcc;
  const auto add = [&](const std::string& word) {
    if (!word.empty() && std::ranges::count(words, word) == 0) words.push_back(word);
  };
  add(variable(request.environment, "NVCC_CCBIN"));
  for (const Source& source : request.sources) {
    std::ranges::for_each(values_of(source.flags, {"-ccbin"}, dialect_of(source.language)), add);
  }
  return words;
}

}  // namespace

RequestActions::RequestActions(const Request& request, const BuildOptions& options)
    : request_(request), options_(options), wrappers_(ask_wrappers(request, Cancellation(options.interrupted))) {
  const Store store(options.store);
  const Surroundings here{store, request.environment, request.working_directory};
  cxx_ = digest_of_tools(request.cxx, here, compilers_);
  if (!request.nvcc.empty()) nvcc_ = digest_of_tools(nvcc_and_hosts(request), here, compilers_);
  if (!request.hipcc.empty()) hipcc_ = digest_of_tools(request.hipcc, here, compilers_);
  linker_ = request.linker.empty() ? cxx_ : digest_of_tools(request.linker, here, compilers_);
}

Action RequestActions::action_of(Hasher tool, Arguments arguments, std::string output) const {
  tool.add(wrappers_).add(meaning_of_native(arguments, request_.environment));
  Action action(tool.finish(), std::move(arguments), tool_variables(request_.environment), {std::move(output)});
  action.add_input("working directory", digest_of(request_.working_directory.native()));
  if (!options_.slice) action.add_input("no slicing", {});
  // Each process that verifies slices and compares for itself. Only the compilers' steps come from the store.
  if (options_.verify) action.add_input("verifier", digest_of(this_process()));
  return action;
}

Action RequestActions::unit(std::size_t position) const {
  const Source& source = request_.sources[position];
  const bool has_device_code = source.language != Language::cxx;
  const Digest& tool = !has_device_code ? cxx_ : source.language == Language::hip ? hipcc_ : nvcc_;
  Arguments arguments = compiler_of(request_, source);
  append(arguments, source.flags);
  arguments.push_back(source.path);
  Action action = action_of(Hasher().add(tool), std::move(arguments), "objects");
  if (classify_flags(request_, source).writes_beside_object) {
    action.add_input("object's name", digest_of(usual_object(request_, source).native()));
  }
  if (has_device_code) action.add_input("module id", digest_of(module_id(request_, position)));
  if (source.language == Language::cuda && !options_.split) action.add_input("no splitting", {});
  if (source.language == Language::cuda && !request_.lazy_compiler.empty()) {
    action.add_input("lazy", Hasher().add(request_.lazy_compiler.native()).add(options_.store.native()).finish());
  }
  if (const std::string* text = generated_text(request_, source)) action.add_input("source", digest_of(*text));
  return action;
}

Action RequestActions::link(const std::vector<Digest>& objects) const {
  Hasher tool;
  tool.add(linker_);
  if (needs_device_link(request_)) tool.add(nvcc_).add(device_link_flags(request_));
  Action action = action_of(tool, request_.link_flags, "product " + std::to_string(static_cast<int>(request_.product)));
  for (const Digest& object : objects) action.add_input("object", object);
  return action;
}

Action RequestActions::whole() const {
  Action action = link({});
  for (std::size_t position = 0; position < request_.sources.size(); ++position) {
    action.add_input("unit", unit(position).digest());
  }
  return action;
}

}  // namespace fatwood
