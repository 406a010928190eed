#include "toolchain/hip/hip.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/shell.h"
#include "base/text.h"
#include "flags/summary.h"
#include "toolchain/gcc/gcc.h"
#include "toolchain/nvcc/nvcc.h"

namespace fatwood {
namespace {

// The programs, and the device libraries that are compiled in.
std::vector<fs::path> hip_tools_in(const std::string& text) {
  std::vector<fs::path> tools;
  for (const Arguments& command : parse_clang_listing(text).commands) {
    for (std::size_t index = 0; index < command.size(); ++index) {
      const bool is_tool = index == 0 || command[index - 1].starts_with("-mlink-b");
      if (is_tool && std::ranges::count(tools, fs::path(command[index])) == 0) tools.emplace_back(command[index]);
    }
  }
  return tools;
}

Answer list_hip_steps(const Request& request, const Source& source, const Prober& prober, bool remember) {
  Arguments question = {fmt::format("-ffile-compilation-dir={}", listed_directory)};
  question.insert(question.end(), source.flags.begin(), source.flags.end());
  question.insert(question.end(),
                  {"-###", "-c", "-x", "hip", std::string(listed_hip_source), "-o", in_scratch("unit.o")});
  return prober.ask_for_any_name({request.hipcc, request.working_directory, request.environment}, question,
                                 hip_tools_in, remember);
}

// Without an architecture, hipcc too goes by the GPUs.
bool depends_on_gpus(const Arguments& flags) {
  const auto names_gpu = [](const std::string& flag) {
    return flag.starts_with("--offload-arch") || flag.starts_with("--amdgpu-target") ||
           flag.starts_with("--cuda-gpu-arch");
  };
  return std::ranges::none_of(flags, names_gpu) || std::ranges::any_of(flags, [&](const std::string& flag) {
           return names_gpu(flag) && contains(flag, "native");
         });
}

}  // namespace

ClangListing parse_clang_listing(std::string_view text) {
  ClangListing listing;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (line.starts_with(" \"")) {
      try {
        listing.commands.push_back(split_shell_words(line));
      } catch (const Error&) {
        listing.failed = true;  // a word has a line break in it
      }
    } else if (contains(line, ": warning: ")) {
      listing.remarks += line;
    } else {
      listing.failed |= contains(line, "error: ");
    }
  }
  return listing;
}

UnitPlan plan_hip(const Request& request, std::size_t position, const Prober& prober) {
  const Source& source = request.sources[position];
  const Arguments flags = all_hip_flags(request, source);
  const FlagSummary summary = classify_hip_flags(flags);
  const bool asks_gpus = depends_on_gpus(flags);
  const bool flags_say_all = !asks_gpus && files_named_by(flags, request.working_directory).empty();
  Answer answer = list_hip_steps(request, source, prober, flags_say_all);
  // Some releases list an error and succeed, and so it is remembered, although its cause may be gone.
  if (answer.status == 0 && parse_clang_listing(answer.text).failed)
    answer = list_hip_steps(request, source, prober, false);
  const ClangListing listing = parse_clang_listing(answer.text);

  const bool has_own_id = std::ranges::any_of(flags, [](const std::string& flag) { return contains(flag, "cuid="); });
  const std::string id = has_own_id ? "" : digest_of(module_id(request, position)).hex().substr(0, 16);
  UnitPlan plan = answer.status == 0 && !listing.failed
                      ? split_hip(listing, {source.path, request.working_directory, id})
                      : UnitPlan{.why_plain = "the HIP compiler would not list its steps"};
  if (!summary.why_plain.empty()) plan.why_plain = summary.why_plain;
  if (summary.hides_preprocessing) plan.views.clear();
  plan.environment = request.environment;
  plan.writes_beside_object = summary.writes_beside_object;
  plan.remarks = listing.remarks;
  plan.repeatable = !asks_gpus;
  plan.host_is_clang = true;
  plan.host_fingerprint = digest_of(answer.tools);
  for (const Fingerprint& fingerprint : answer.tools) plan.tools.emplace_back(fingerprint.subject);
  const std::string native = meaning_of_native(flags, request.environment);
  for (Step& step : plan.steps) {
    step.tool = Hasher().add(plan.host_fingerprint).add(native).finish();
    step.positions_matter = summary.positions_matter && step.role != Role::insert_device;
  }
  return plan;
}

Arguments all_hip_flags(const Request& request, const Source& source) {
  Arguments flags = with_leading_flags(request.hipcc, source.flags);
  const std::string appended = variable(request.environment, "HIPCC_COMPILE_FLAGS_APPEND");
  for (const std::string_view word : split(appended, ' ')) {
    if (!word.empty()) flags.emplace_back(word);
  }
  return flags;
}

}  // namespace fatwood
