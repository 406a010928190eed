#include "toolchain/nvcc/nvcc.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/shell.h"
#include "base/text.h"
#include "flags/nvcc.h"
#include "flags/suffixes.h"
#include "flags/summary.h"
#include "toolchain/gcc/gcc.h"

namespace fatwood {
namespace {

Environment environment_of(const NvccListing& listing, Environment environment) {
  for (const auto& [name, value] : listing.variables) environment[name] = value;
  return environment;
}

std::vector<fs::path> tools_in(const NvccListing& listing, const Request& request) {
  const Environment environment = environment_of(listing, request.environment);
  std::vector<fs::path> tools;
  for (const Arguments& command : listing.commands) {
    const auto program = find_program(command[0], environment, request.working_directory);
    if (program && std::ranges::count(tools, *program) == 0) tools.push_back(*program);
  }
  const fs::path here = variable(listing.variables, "_HERE_");
  const fs::path library = variable(listing.variables, "NVVMIR_LIBRARY_DIR");
  if (!here.empty()) tools.insert(tools.end(), {here / "nvcc", here / "nvcc.profile"});
  if (!library.empty()) tools.push_back(library / "libdevice.10.bc");
  return tools;
}

// They only say how many of its steps nvcc runs at once, and before 12.9 it cannot list the steps with them.
Arguments without_threads(const Arguments& flags) {
  Arguments others;
  for (const Flag& flag : parse_flags(flags, Dialect::nvcc)) {
    const bool is_count =
        flag.name.starts_with("-t") && parse_number(flag.is({"-t"}) ? flag.value : flag.name.substr(2));
    if (!is_count) append(others, flag.words);
  }
  return others;
}

Answer list_steps(const Request& request, const Source& source, const Prober& prober, bool remember) {
  Arguments question = without_threads(source.flags);
  Environment environment = request.environment;
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    const Arguments flags = split_shell_words(variable(environment, name));
    if (without_threads(flags) != flags) environment[name] = join_shell_words(without_threads(flags));
  }
  question.insert(question.end(), {"--dryrun", "--keep", "--keep-dir", std::string(scratch_mark), "-c",
                                   std::string(listed_source), "-o", in_scratch("unit.o")});
  return prober.ask_for_any_name(
      {request.nvcc, request.working_directory, environment}, question,
      [&](const std::string& text) { return tools_in(parse_nvcc_listing(text), request); }, remember);
}

}  // namespace

bool is_relocatable(const Request& request, const Source& source) {
  if (source.language != Language::cuda) return false;
  bool relocatable = false;
  for (const Flag& flag : parse_flags(with_nvcc_variables(request, source), Dialect::nvcc)) {
    if (flag.is({"-rdc"})) relocatable = flag.value == "true";
    relocatable |= flag.is({"-dc"});
  }
  return relocatable;
}

std::string module_id(const Request& request, std::size_t position) {
  const fs::path name = request.sources[position].path.filename();
  std::uint64_t namesakes = 0;
  for (std::size_t earlier = 0; earlier < position; ++earlier) {
    namesakes += request.sources[earlier].path.filename() == name ? 1 : 0;
  }
  Hasher hasher;
  hasher.add(request.name).add(name.native()).add(namesakes);
  // Clang too tells two objects of one file by their flags.
  const Source& source = request.sources[position];
  if (request.product == Product::object && source.language == Language::hip) hasher.add(source.flags);
  // Relocatable code has the id in its device's symbols, where it cannot be made unique afterwards.
  if (request.product == Product::object && is_relocatable(request, source)) {
    hasher.add(source.flags).add(source.path.native()).add(source.object.native());
  }
  return fmt::format("_{:016x}_cu", hasher.finish().low);
}

UnitPlan plan_cuda(const Request& request, std::size_t position, const Prober& prober) {
  const Source& source = request.sources[position];
  const Arguments flags = with_nvcc_variables(request, source);
  const FlagSummary summary = classify_nvcc_flags(flags);
  const bool asks_gpus = std::ranges::count(values_of(flags, {"-arch"}, Dialect::nvcc), "native") > 0;
  const bool flags_say_all = !asks_gpus && files_named_by(flags, request.working_directory).empty();
  const Answer answer = list_steps(request, source, prober, flags_say_all);
  const NvccListing listing = parse_nvcc_listing(answer.text);

  UnitPlan plan = answer.status == 0 ? split_nvcc(listing, source.path, module_id(request, position))
                                     : UnitPlan{.why_plain = "nvcc would not list its steps"};
  if (!summary.why_plain.empty()) plan.why_plain = summary.why_plain;
  if (kind_of_file(source.path) != FileKind::cuda) plan.why_plain = "only sources named .cu are split into steps";
  plan.environment = environment_of(listing, request.environment);
  plan.writes_beside_object |= summary.writes_beside_object;
  plan.remarks = answer.status == 0 ? listing.remarks : "";
  plan.repeatable = !asks_gpus;

  Fingerprints tools = answer.tools;
  if (!plan.views.empty()) {
    const HostCompiler host =
        probe_host_compiler({plan.views[0].compiler, request.working_directory, plan.environment}, prober);
    plan.host_is_clang = host.family == Family::clang;
    plan.host_fingerprint = digest_of(host.tools);
    tools.insert(tools.end(), host.tools.begin(), host.tools.end());
    if (host.family == Family::unknown) {
      plan.why_plain = "nvcc's host compiler is neither GCC nor Clang";
      plan.views.clear();
    }
  }
  for (const Fingerprint& fingerprint : tools) plan.tools.emplace_back(fingerprint.subject);
  const Digest common = Hasher().add(digest_of(tools)).add(meaning_of_native(flags, request.environment)).finish();
  for (Step& step : plan.steps) step.tool = common;
  return plan;
}

}  // namespace fatwood
