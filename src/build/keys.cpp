#include "build/keys.h"

#include <algorithm>

#include "base/machine.h"
#include "build/rules.h"
#include "flags/parser.h"
#include "flags/summary.h"
#include "toolchain/device_link.h"
#include "toolchain/fingerprint.h"
#include "toolchain/nvcc.h"
#include "toolchain/wrapper.h"

namespace fatwood {
namespace {

// Adds the tools' stamps to `stamps`.
Digest digest_of_tools(const Arguments& command, const Surroundings& here, Stamps& stamps) {
  Hasher hasher;
  hasher.add(command);
  for (Stamp& stamp : visible_tools(command, here)) {
    hasher.add(stamp.subject).add(stamp.state);
    if (std::ranges::count(stamps, stamp) == 0) stamps.push_back(std::move(stamp));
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

RequestKeys::RequestKeys(const Request& request, const BuildOptions& options)
    : request_(request), wrappers_(ask_wrappers(request, Cancellation(options.interrupted))) {
  const Store store(options.store);
  const Surroundings here{store, request.environment, request.working_directory};
  cxx_ = digest_of_tools(request.cxx, here, compilers_);
  if (!request.nvcc.empty()) nvcc_ = digest_of_tools(nvcc_and_hosts(request), here, compilers_);
  if (!request.hipcc.empty()) hipcc_ = digest_of_tools(request.hipcc, here, compilers_);
  linker_ = request.linker.empty() ? cxx_ : digest_of_tools(request.linker, here, compilers_);
  common_ = Hasher()
                .add(rules_digest())
                .add(wrappers_)
                .add(std::uint64_t{options.slice})
                .add(request.working_directory.native())
                .add(digest_of(tool_variables(request.environment)))
                .finish();
  // Each process that verifies slices and compares for itself. Only the compilers' steps come from the store.
  if (options.verify) common_ = Hasher().add(common_).add(this_process()).finish();
}

Digest RequestKeys::unit(std::size_t position) const {
  const Source& source = request_.sources[position];
  const Digest& for_device = source.language == Language::hip ? hipcc_ : nvcc_;
  const bool has_device_code = source.language != Language::cxx;
  Hasher hasher;
  hasher.add(common_).add(has_device_code ? for_device : cxx_).add(source.path.native()).add(source.flags);
  hasher.add(meaning_of_native(source.flags, request_.environment));
  hasher.add(meaning_of_native(compiler_of(request_, source), request_.environment));
  if (classify_flags(request_, source).writes_beside_object) hasher.add(usual_object(request_, source).native());
  if (has_device_code) hasher.add(module_id(request_, position));
  if (const std::string* text = generated_text(request_, source)) hasher.add(*text);
  return hasher.finish();
}

Digest RequestKeys::link(const std::vector<Digest>& objects) const {
  Hasher hasher;
  hasher.add(common_).add(linker_).add(static_cast<std::uint64_t>(request_.product)).add(request_.link_flags);
  hasher.add(meaning_of_native(request_.link_flags, request_.environment));
  if (needs_device_link(request_)) hasher.add(nvcc_).add(device_link_flags(request_));
  for (const Digest& object : objects) hasher.add(object);
  return hasher.finish();
}

Digest RequestKeys::whole() const {
  Hasher hasher;
  for (std::size_t position = 0; position < request_.sources.size(); ++position) hasher.add(unit(position));
  return hasher.add(link({})).finish();
}

}  // namespace fatwood
