#include "toolchain/msvc.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/files.h"
#include "base/shell.h"
#include "base/text.h"
#include "toolchain/device_link.h"

namespace fatwood {
namespace {

std::string program_name(const std::string& word) { return lower_case(fs::path(word).filename().native()); }

bool names_clang_cl(const std::string& word) { return program_name(word).starts_with("clang-cl"); }

bool names_msvc(const std::string& word) {
  return program_name(word) == "cl" || program_name(word) == "cl.exe" || names_clang_cl(word);
}

// Empty if the compiler is not found.
fs::path msvc_folder(const Request& request) {
  const auto word = std::ranges::find_if(request.cxx, names_msvc);
  if (word == request.cxx.end()) return {};
  return find_program(*word, request.environment, request.working_directory).value_or(fs::path()).parent_path();
}

// Never a `link` from PATH, which may well be Git's, and makes hard links.
std::string msvc_linker(const Request& request) {
  if (std::ranges::none_of(request.cxx, names_clang_cl)) return with_program_suffix(msvc_folder(request) / "link");
  const fs::path beside = with_program_suffix(msvc_folder(request) / "lld-link");
  return can_execute(beside) ? beside.native() : "lld-link";
}

// The folders that an option such as /I names, in either spelling, and then those of a variable.
std::vector<fs::path> searched_folders(const Arguments& flags, std::string_view option, bool ignore_case,
                                       const std::string& variable_name, const Request& request) {
  std::vector<fs::path> folders;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    const std::string& flag = flags[index];
    if (!flag.starts_with('/') && !flag.starts_with('-')) continue;
    const std::string name = flag.substr(1, option.size());
    if ((ignore_case ? lower_case(name) : name) != option) continue;
    const bool is_apart = flag.size() == option.size() + 1 && index + 1 < flags.size();
    folders.push_back(request.working_directory / (is_apart ? flags[++index] : flag.substr(option.size() + 1)));
  }
  const std::string listed = variable(request.environment, variable_name);
  for (const std::string_view folder : split(listed, ';')) {
    if (!folder.empty()) folders.push_back(request.working_directory / folder);
  }
  return folders;
}

// cl reports paths in lower case.
std::string comparable(const fs::path& path) { return lower_case(path.lexically_normal().native()); }

}  // namespace

bool is_msvc(const Arguments& compiler) { return std::ranges::any_of(compiler, names_msvc); }

UnitPlan plan_for_msvc(const Request& request, const Source& source) {
  UnitPlan plan{.environment = request.environment,
                .plain = source.language == Language::cuda ? request.nvcc : request.cxx,
                .obstacle = "slicing is off on Windows and with MSVC"};
  for (const char* part : {"c1xx.dll", "c2.dll"}) plan.tools.push_back(msvc_folder(request) / part);
  for (const std::string& word : {request.cxx.back(), plan.plain.back()}) {
    if (const auto program = find_program(word, request.environment, request.working_directory)) {
      plan.tools.push_back(*program);
    }
  }
  plan.plain.insert(plan.plain.end(), source.flags.begin(), source.flags.end());
  return plan;
}

Arguments msvc_compile_arguments(const Arguments& compiler, const fs::path& source, const fs::path& object,
                                 const fs::path& dependency_file) {
  Arguments arguments = std::ranges::any_of(compiler, names_clang_cl)
                            ? Arguments{"/clang:-MD", "/clang:-MF" + dependency_file.native()}
                            : Arguments{"/sourceDependencies", dependency_file};
  // Without /Tp or /Tc, a path that begins with a slash could pass for an option.
  const std::string language = source.extension() == ".c" ? "/Tc" : "/Tp";
  arguments.insert(arguments.end(), {"/nologo", "-c", language + source.native(), "/Fo" + object.native()});
  return arguments;
}

std::vector<fs::path> parse_source_dependencies(std::string_view json) {
  std::vector<fs::path> files;
  try {
    const nlohmann::json data = nlohmann::json::parse(json).at("Data");
    files.emplace_back(data.at("Source").get<std::string>());
    for (const nlohmann::json& header : data.at("Includes")) files.emplace_back(header.get<std::string>());
  } catch (const nlohmann::json::exception&) {
    files.clear();
  }
  return files;
}

std::vector<fs::path> places_that_would_hide(const std::vector<fs::path>& headers, const Request& request,
                                             const Source& source) {
  std::vector<fs::path> folders = searched_folders(source.flags, "I", false, "INCLUDE", request);
  folders.insert(folders.begin(), source.path.parent_path());
  std::vector<std::string> prefixes;
  prefixes.reserve(folders.size());
  for (const fs::path& folder : folders) prefixes.push_back(comparable(folder / ""));

  std::set<fs::path> places;
  std::map<fs::path, bool> is_there;
  const auto look_for = [&](fs::path place, const fs::path& name) {
    for (const fs::path& part : name.parent_path()) {
      const auto [known, is_new] = is_there.try_emplace(place /= part);
      if (is_new) known->second = identify(place).has_value();
      if (known->second) continue;
      places.insert(place / "");
      return;
    }
    const auto identity = identify(place /= name.filename());
    if (!identity || identity->type == FileType::regular) places.insert(place);
  };
  for (const fs::path& header : headers) {
    const std::string path = header.lexically_normal();
    const std::string lower = lower_case(path);
    for (std::size_t found = 0; found < folders.size(); ++found) {
      if (!lower.starts_with(prefixes[found])) continue;
      const fs::path name = path.substr(prefixes[found].size());
      for (std::size_t earlier = 0; earlier < found; ++earlier) look_for(folders[earlier], name);
    }
  }
  return {places.begin(), places.end()};
}

Arguments msvc_link_command(const Request& request, const Arguments& objects, const std::string& output) {
  if (request.product == Product::object) {
    throw Error(ErrorKind::bad_value, "MSVC cannot join several sources into one object. Build each by itself.");
  }
  Arguments command = request.linker.empty() ? Arguments{msvc_linker(request)} : request.linker;
  command.insert(command.end(), objects.begin(), objects.end());
  command.emplace_back("/nologo");
  if (request.product == Product::shared_library) command.emplace_back("/DLL");
  if (needs_device_link(request)) command.emplace_back("cudadevrt.lib");
  command.insert(command.end(), request.link_flags.begin(), request.link_flags.end());
  command.push_back("/out:" + output);
  return command;
}

std::vector<fs::path> msvc_link_inputs(const Request& request) {
  std::vector<fs::path> folders = searched_folders(request.link_flags, "libpath:", true, "LIB", request);
  folders.insert(folders.begin(), request.working_directory);
  std::vector<fs::path> files;
  if (const auto linker = find_program(msvc_linker(request), request.environment)) files.push_back(*linker);
  for (const std::string& flag : request.link_flags) {
    const std::string lower = lower_case(flag);
    if (lower.starts_with("/def:") || lower.starts_with("-def:")) files.push_back(folders[0] / flag.substr(5));
    if (!lower.ends_with(".lib") && !lower.ends_with(".obj")) continue;
    // As in /DEFAULTLIB:a.lib. A drive's colon comes second.
    const std::size_t colon = flag.find(':');
    const std::string name = colon != std::string::npos && colon > 1 ? flag.substr(colon + 1) : flag;
    if (lower.starts_with("/implib:") || lower.starts_with("-implib:")) continue;
    for (const fs::path& folder : folders) {
      if (identify(files.emplace_back(folder / name))) break;
    }
  }
  return files;
}

Arguments within_windows_limit(const Arguments& command, const fs::path& folder) {
  // That of cmd, through which wrappers go; the system's own is four times as much.
  constexpr std::size_t longest_line = 8'000;
  if (join_windows_words(command).size() <= longest_line) return command;
  const auto compiler = std::ranges::find_if(command, names_msvc);
  const auto first = (compiler == command.end() ? command.begin() : compiler) + 1;
  const fs::path file = folder / "arguments.rsp";
  // The mark keeps the tools from reading it in the system's code page. cl wants an option and its value on one line.
  write_file(file, "\xEF\xBB\xBF" + join_windows_words({first, command.end()}) + "\r\n");
  Arguments shorter(command.begin(), first);
  shorter.push_back("@" + file.native());
  return shorter;
}

}  // namespace fatwood
