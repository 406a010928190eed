#include "toolchain/msvc/msvc.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/shell.h"
#include "base/text.h"
#include "flags/suffixes.h"
#include "toolchain/link/device_link.h"
#include "toolchain/msvc/search_folders.h"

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

}  // namespace

bool is_msvc(const Arguments& compiler) { return std::ranges::any_of(compiler, names_msvc); }

UnitPlan plan_for_msvc(const Request& request, const Source& source) {
  UnitPlan plan{.environment = request.environment, .why_plain = "slicing is off on Windows and with MSVC"};
  for (const char* part : {"c1xx.dll", "c2.dll"}) plan.tools.push_back(msvc_folder(request) / part);
  for (const std::string& word : {request.cxx.back(), compiler_of(request, source).back()}) {
    if (const auto program = find_program(word, request.environment, request.working_directory)) {
      plan.tools.push_back(*program);
    }
  }
  return plan;
}

Arguments msvc_compile_arguments(const Arguments& compiler, const fs::path& source, const fs::path& object,
                                 const fs::path& dependency_file) {
  Arguments arguments = std::ranges::any_of(compiler, names_clang_cl)
                            ? Arguments{"/clang:-MD", "/clang:-MF" + dependency_file.native()}
                            : Arguments{"/sourceDependencies", dependency_file};
  // Without /Tp or /Tc, a path that begins with a slash could pass for an option.
  const std::string language = kind_of_file(source) == FileKind::c ? "/Tc" : "/Tp";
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

Arguments msvc_link_command(const Request& request, const Arguments& objects, const std::string& output) {
  if (request.product == Product::object) {
    throw Error(ErrorKind::bad_value, "MSVC cannot join several sources into one object. Build each by itself.");
  }
  Arguments command = request.linker.empty() ? Arguments{msvc_linker(request)} : request.linker;
  append(command, objects);
  command.emplace_back("/nologo");
  if (request.product == Product::shared_library) command.emplace_back("/DLL");
  if (needs_device_link(request)) command.emplace_back("cudadevrt.lib");
  append(command, request.link_flags);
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
