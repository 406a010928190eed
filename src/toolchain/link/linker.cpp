#include "toolchain/link/linker.h"

#include <algorithm>

#include "base/text.h"
#include "toolchain/gcc/gcc.h"
#include "toolchain/link/device_link.h"
#include "toolchain/msvc/msvc.h"
#include "toolchain/wrapper.h"

namespace fatwood {

std::vector<fs::path> library_candidates(const Request& request, bool with_library_path) {
  if (is_msvc(request.cxx)) return msvc_link_inputs(request);
  const Arguments words = linker_words(request.link_flags);
  Arguments folders = values_of(words, {"-L"});
  const std::string library_path = variable(request.environment, "LIBRARY_PATH");
  for (const std::string_view folder : split(library_path, path_list_separator)) {
    if (with_library_path && !library_path.empty()) folders.emplace_back(folder);
  }
  std::vector<fs::path> candidates;
  for (const std::string& library : values_of(words, {"-l"})) {
    const Arguments names = library.starts_with(':') ? Arguments{library.substr(1)}
                                                     : Arguments{"lib" + library + ".so", "lib" + library + ".a"};
    for (const std::string& folder : folders) {
      bool found = false;
      for (const std::string& name : names) {
        found |= identify(candidates.emplace_back(request.working_directory / folder / name)).has_value();
      }
      if (found) break;
    }
  }
  return candidates;
}

std::string faster_linker(const Request& request) {
  const auto is_common = [](const std::string& flag) {
    return flag.starts_with("-L") || flag.starts_with("-l") || flag.starts_with("-Wl,-rpath,") || flag == "-pthread" ||
           flag == "-Wl,--as-needed";
  };
  // Linkers differ in the members that they take from archives, and in the link-time code that they can read.
  const auto is_archive = [](const fs::path& path) { return path.extension() == ".a" && identify(path); };
  if (request.product == Product::object || !request.linker.empty() || needs_device_link(request) ||
      !std::ranges::all_of(with_leading_flags(request.cxx, request.link_flags), is_common) ||
      std::ranges::any_of(library_candidates(request), is_archive)) {
    return {};
  }
  // A script or COMPILER_PATH may choose the linker, or tell it more.
  if (is_wrapper(request.cxx, request) || is_wrapper({"ld"}, request) ||
      request.environment.contains("COMPILER_PATH")) {
    return {};
  }
  // Only GNU ld heeds all of these.
  if (request.environment.contains("LD_RUN_PATH") || request.environment.contains("LDEMULATION") ||
      request.environment.contains("GNUTARGET")) {
    return {};
  }
  for (const std::string name : {"mold", "lld", "gold"}) {
    if (find_program("ld." + name, request.environment)) return name;
  }
  return {};
}

Arguments link_command(const Request& request, const Arguments& objects, const std::string& output) {
  if (is_msvc(request.cxx)) return msvc_link_command(request, objects, output);
  Arguments command = request.linker.empty() ? request.cxx : request.linker;
  append(command, objects);
  if (request.product == Product::shared_library) command.emplace_back("-shared");
  if (request.product == Product::object) command.insert(command.end(), {"-r", "-nostdlib"});
  if (needs_device_link(request)) command.emplace_back("-lcudadevrt");
  append(command, request.link_flags);
  command.insert(command.end(), {"-o", output});
  return command;
}

}  // namespace fatwood
