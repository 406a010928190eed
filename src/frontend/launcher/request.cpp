#include "frontend/launcher/request.h"

#include <algorithm>
#include <array>

#include "base/shell.h"
#include "base/text.h"
#include "flags/parser.h"
#include "flags/summary.h"
#include "toolchain/planner.h"

namespace fatwood::launcher {
namespace {

// setup.py passes every folder with -I, so those of torch, CUDA and Python are known by what is in them.
bool is_library_folder(const fs::path& folder) {
  constexpr auto landmarks = std::to_array<const char*>(
      {"ATen/ATen.h", "torch/all.h", "cuda_runtime.h", "hip/hip_runtime.h", "pybind11/pybind11.h", "Python.h"});
  return std::ranges::any_of(landmarks, [&](const char* file) { return identify(folder / file).has_value(); });
}

std::vector<fs::path> library_roots(const Arguments& flags, const fs::path& working_directory) {
  std::vector<fs::path> roots;
  for (const std::string& folder : values_of(flags, {"-I"})) {
    if (is_library_folder(working_directory / folder)) roots.push_back(working_directory / folder);
  }
  return roots;
}

// The engine takes absolute paths, but __FILE__ must stay as the command spells it.
Source source_of(const CompileCommand& compile, const Command& command) {
  Source source{compile.source, compile.language, compile.flags};
  if (source.path.is_absolute()) return source;
  const std::string mark = relative_mark(command);
  const bool cuda = compile.language == Language::cuda;
  if (contains(mark, "=") || (cuda && (contains(mark, ",") || quote_shell_word(mark) != mark)) ||
      std::ranges::any_of(source.flags, [](const std::string& flag) { return contains(flag, "-prefix-map"); })) {
    throw NotForUs(
        "the relative path of its source cannot be kept, with a prefix map or with such letters in its folder's name");
  }
  source.path = mark + compile.source;
  if (cuda) source.flags.emplace_back("-Xcompiler");
  source.flags.push_back("-fmacro-prefix-map=" + mark + '=');
  return source;
}

}  // namespace

std::string relative_mark(const Command& command) { return command.working_directory / "." / ""; }

Request object_request(const CompileCommand& compile, const Command& command, const Prober& prober) {
  const bool cuda = compile.language == Language::cuda;
  // The name also tells this file's kernels from those of every other in a link.
  Request request{.name = (command.working_directory / compile.object).lexically_normal(),
                  .product = Product::object,
                  .sources = {source_of(compile, command)},
                  .working_directory = command.working_directory,
                  .environment = command.environment};
  const bool hip = compile.language == Language::hip;
  (cuda ? request.nvcc : hip ? request.hipcc : request.cxx) = {compile.compiler};

  const UnitPlan plan = plan_source(request, 0, prober);
  // What cannot be sliced may still be kept.
  const bool can_be_kept = !cuda && !hip && !plan.views.empty() && classify_host_flags(compile.flags).makes_only_object;
  if (!plan.why_plain.empty() && !can_be_kept) throw NotForUs(plan.why_plain);
  const View& host = plan.views.at(0);
  request.cxx = hip ? Arguments{host.compiler.at(0)} : host.compiler;
  request.library_roots = library_roots(host.flags, command.working_directory);
  return request;
}

}  // namespace fatwood::launcher
