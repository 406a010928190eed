#include "toolchain/gcc/gcc.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/shell.h"
#include "base/text.h"
#include "flags/suffixes.h"
#include "flags/summary.h"
#include "toolchain/gcc/restored_source.h"

namespace fatwood {
namespace {

// The programs in what -### prints: each command is on a line that begins with a space.
std::vector<fs::path> programs_in(const std::string& listing) {
  std::vector<fs::path> programs;
  for (const std::string_view line : split(listing, '\n')) {
    const bool quoted = line.starts_with(" \"/");
    if (quoted || line.starts_with(" /")) {
      const std::string_view rest = line.substr(quoted ? 2 : 1);
      programs.emplace_back(rest.substr(0, rest.find(quoted ? '"' : ' ')));
    }
  }
  return programs;
}

}  // namespace

HostCompiler probe_host_compiler(const Command& compiler, const Prober& prober) {
  Answer answer = prober.ask(compiler, {"-###", "-S", "-x", "c++", "/dev/null", "-o", "/dev/null"}, programs_in);
  HostCompiler host{.tools = std::move(answer.tools)};
  if (answer.status == 0 && contains(answer.text, "cc1plus")) host.family = Family::gcc;
  if (answer.status == 0 && contains(answer.text, "\"-cc1\"")) host.family = Family::clang;
  return host;
}

UnitPlan plan_cxx(const Request& request, const Source& source, const Prober& prober) {
  const HostCompiler host = probe_host_compiler({request.cxx, request.working_directory, request.environment}, prober);
  const Arguments all_flags = with_leading_flags(request.cxx, source.flags);
  const FlagSummary summary = classify_host_flags(all_flags, host.family == Family::gcc);

  UnitPlan plan;
  plan.environment = request.environment;
  plan.writes_beside_object = summary.writes_beside_object;
  plan.optimises_at_link = summary.optimises_at_link;
  plan.host_is_clang = host.family == Family::clang;
  plan.host_fingerprint = digest_of(host.tools);
  for (const Fingerprint& fingerprint : host.tools) plan.tools.emplace_back(fingerprint.subject);
  if (host.family == Family::unknown) {
    plan.why_plain = fmt::format("{} is neither GCC nor Clang", join_shell_words(request.cxx));
    return plan;
  }

  // Others, such as .c for a C compiler's driver or .S, are not C++ to every compiler.
  const FileKind kind = kind_of_file(source.path);
  plan.why_plain = summary.why_plain;
  if (kind != FileKind::cxx) {
    plan.why_plain = fmt::format("the suffix '{}' does not mark C++", source.path.extension().native());
    if (kind != FileKind::c) return plan;
  }
  if (summary.hides_preprocessing) return plan;
  plan.views.push_back({"host", request.cxx, source.flags, "unit.ii"});

  Step compile{.role = Role::compile_host, .name = "compile", .arguments = request.cxx};
  append(compile.arguments, {"-c", "-o", in_scratch("unit.o")});
  read_restored_source(compile, plan.views[0], source.path, "c++");
  // The checks of an object read its machine code.
  if (plan.optimises_at_link) compile.arguments.emplace_back("-ffat-lto-objects");
  compile.judges_layout |= contains(join_shell_words(request.cxx), " -W");
  compile.outputs = plan.objects = {"unit.o"};
  compile.positions_matter = summary.positions_matter;
  compile.tool = Hasher().add(plan.host_fingerprint).add(meaning_of_native(all_flags, request.environment)).finish();
  compile.portable_arguments = summary.compiling;
  plan.steps.push_back(std::move(compile));
  return plan;
}

}  // namespace fatwood
