#include "sdk/visual_studio/visual_studio.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "base/shell.h"
#include "base/system.h"
#include "base/text.h"
#include "toolchain/msvc/msvc.h"

namespace fatwood {
namespace {

constexpr std::string_view toolset_file = "VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt";

[[noreturn]] void ask_for_build_tools(const std::string& problem) {
  throw Error(
      ErrorKind::missing_tool,
      fmt::format("{} Install \"Build Tools for Visual Studio\" 2019 or later with the workload \"Desktop "
                  "development with C++\", for example:\n  winget install Microsoft.VisualStudio.2022.BuildTools "
                  "--override \"--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended\"",
                  problem));
}

fs::path program_files(const Environment& environment) {
  const std::string folder = variable(environment, "PROGRAMFILES(X86)");
  return folder.empty() ? "C:/Program Files (x86)" : folder;
}

// Empty unless the installation has a compiler.
fs::path toolset_in(const fs::path& installation) {
  const std::string release(trim(try_read_file(installation / toolset_file).value_or("")));
  const fs::path toolset = installation / "VC/Tools/MSVC" / release;
  return !release.empty() && can_execute(with_program_suffix(toolset / "bin/Hostx64/x64/cl")) ? toolset : fs::path();
}

fs::path find_toolset(const Environment& environment, const Prober& prober) {
  const fs::path usual = with_program_suffix(program_files(environment) / "Microsoft Visual Studio/Installer/vswhere");
  const auto vswhere = can_execute(usual) ? usual : find_program("vswhere", environment);
  if (!vswhere) ask_for_build_tools(fmt::format("Visual Studio was not found: there is no {}.", usual.native()));
  const Arguments question = {"-latest",   "-prerelease",      "-products",
                              "*",         "-requires",        "Microsoft.VisualStudio.Component.VC.Tools.x86.x64",
                              "-property", "installationPath", "-utf8"};
  // An answer holds for as long as that installation's toolset does.
  const auto evidence = [](const std::string& text) { return std::vector{fs::path(trim(text)) / toolset_file}; };
  // A kept answer that leads nowhere may be from before the installation.
  for (const bool remember : {true, false}) {
    const Answer answer = prober.ask({{*vswhere}, {}, environment}, question, evidence, remember);
    if (fs::path toolset = toolset_in(trim(answer.text)); !toolset.empty()) return toolset;
  }
  ask_for_build_tools(
      fmt::format("{} knows of no Visual Studio that has the C++ compiler for x64.", vswhere->native()));
}

struct WindowsSdk {
  fs::path home;
  std::string release;
};

WindowsSdk find_sdk(const Environment& environment) {
  const auto numbers = [](const std::string& release) {
    std::vector<std::uint64_t> parts;
    for (const std::string_view part : split(release, '.')) parts.push_back(parse_number(part).value_or(0));
    return parts;
  };
  const fs::path usual = program_files(environment) / "Windows Kits/10";
  for (const fs::path& home : {fs::path(variable(environment, "WINDOWSSDKDIR")), registered_windows_kits(), usual}) {
    if (home.empty()) continue;
    std::string newest;
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(home / "Include", absent)) {
      const std::string release = entry.path().filename();
      // Removing an SDK, or installing a driver kit, leaves folders that lack these.
      const bool is_whole = identify(entry.path() / "um/Windows.h") && identify(entry.path() / "ucrt");
      if (is_whole && numbers(release) > numbers(newest)) newest = release;
    }
    if (!newest.empty()) return {home, newest};
  }
  ask_for_build_tools(fmt::format("Visual Studio has no Windows SDK: there is none in {}.", usual.native()));
}

void put_first(Environment& environment, const std::string& name, const std::vector<fs::path>& folders,
               char separator) {
  std::string list;
  for (const fs::path& folder : folders) list += folder.native() + separator;
  std::string& value = environment[name];
  value = value.empty() ? list.substr(0, list.size() - 1) : list + value;
}

}  // namespace

Environment with_visual_studio(Environment environment, const Prober& prober) {
  const std::string target = variable(environment, "VSCMD_ARG_TGT_ARCH");
  // "Developer Command Prompt" is for x86, and Python is not.
  if (target != "x86") {
    const bool is_set_up = !variable(environment, "INCLUDE").empty() || !target.empty();
    if (is_set_up && find_program(msvc_compiler(environment).back(), environment)) return environment;
  }
  const fs::path toolset = find_toolset(environment, prober);
  const auto [sdk, release] = find_sdk(environment);
  const fs::path headers = sdk / "Include" / release;
  const fs::path libraries = sdk / "Lib" / release;
  put_first(environment, "PATH", {toolset / "bin/Hostx64/x64", sdk / "bin" / release / "x64"}, path_list_separator);
  put_first(environment, "INCLUDE",
            {toolset / "include", headers / "ucrt", headers / "um", headers / "shared", headers / "winrt"}, ';');
  put_first(environment, "LIB", {toolset / "lib/x64", libraries / "ucrt/x64", libraries / "um/x64"}, ';');
  return environment;
}

Arguments msvc_compiler(const Environment& environment) {
  const std::string chosen = variable(environment, "CXX");
  const Arguments words = identify(fs::path(chosen)) ? Arguments{chosen} : split_windows_words(chosen);
  return is_msvc(words) ? words : Arguments{"cl"};
}

}  // namespace fatwood
