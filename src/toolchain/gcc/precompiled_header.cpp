#include "toolchain/gcc/precompiled_header.h"

#include <algorithm>
#include <utility>

#include "base/cpp_text.h"
#include "base/text.h"
#include "plan/module_name.h"

namespace fatwood {

const std::string& source_of(const Step& compile) {
  return compile.restored_input.empty() ? compile.inputs.back() : compile.restored_input;
}

Step precompiling_step(const Step& compile) {
  const std::string header(opening_header);
  Step step{.name = "precompile",
            .inputs = {header},
            .outputs = {header + ".gch"},
            .tool = compile.tool,
            .portable_arguments = compile.portable_arguments};
  bool follows_iquote = false;
  for (const std::string& word : compile.arguments) {
    // The header includes nothing, and is not to depend on the folder of the source that had it made.
    if (std::exchange(follows_iquote, word == "-iquote") || follows_iquote) continue;
    // A compile may define more macros than the header had, but no fewer.
    if (module_name_in(word) || word.starts_with("-D__CUDA_ARCH")) continue;
    if (word.starts_with("-D") || word.starts_with("-U")) step.portable_arguments.push_back(word);
    if (word == in_scratch(source_of(compile))) {
      append(step.arguments, {"-w", "-x", "c++-header", in_scratch(header)});
    } else {
      step.arguments.push_back(word == in_scratch(compile.outputs.at(0)) ? in_scratch(step.outputs[0]) : word);
    }
  }
  return step;
}

Step step_after_header(const Step& compile) {
  Step step = compile;
  step.name += " rest";
  step.inputs.resize(step.inputs.size() - (compile.restored_input.empty() ? 1 : 2));
  step.restored_input.clear();
  step.inputs.emplace_back(opening_header);
  append(step.arguments, {"-include", in_scratch(opening_header)});
  return step;
}

std::optional<std::string> lasting_pragmas(std::string_view opening) {
  constexpr std::string_view pragma = "#pragma ";
  std::string pragmas = "# 1 \"<fatwood>\" 3\n";
  int visibilities = 0;
  int options = 0;
  while (!opening.empty()) {
    const std::string_view line = skip_blanks(take_line(opening));
    if (!line.starts_with(pragma)) continue;
    const auto is_about = [&](std::initializer_list<std::string_view> topics) {
      return std::ranges::any_of(topics,
                                 [&](std::string_view topic) { return line.substr(pragma.size()).starts_with(topic); });
    };
    if (is_about({"GCC diagnostic"})) {
      pragmas += line;
    } else if (is_about({"GCC visibility"})) {
      visibilities += contains(line, "push") ? 1 : -1;
    } else if (is_about({"GCC push_options", "GCC pop_options"})) {
      options += contains(line, "push") ? 1 : -1;
    } else if (!is_about({"unroll", "GCC unroll", "nv_", "hd_warning_disable", "diag"}) &&
               (options == 0 || !is_about({"GCC target"}))) {
      return std::nullopt;
    }
  }
  return visibilities == 0 && options == 0 ? std::optional(pragmas) : std::nullopt;
}

}  // namespace fatwood
