#include "export/compile_commands.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "flags/nvcc.h"
#include "flags/parser.h"

namespace fatwood {
namespace {

// The format allows no comment and no key of our own, so the objects' names tell our files from those of others.
constexpr std::string_view object_mark = ".fatwood.o";

Arguments as_clang_command(const Request& request, const Source& source) {
  Arguments command = {"clang++", "-x", "cuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version", "-fPIC"};
  if (const auto nvcc = find_program(request.nvcc.back(), request.environment, request.working_directory)) {
    const fs::path home = nvcc->parent_path().parent_path();
    command.push_back("--cuda-path=" + home.native());
    // From CUDA 13 on, nvcc adds this by itself.
    if (const fs::path cccl = home / "include/cccl"; identify(cccl)) append(command, {"-idirafter", cccl});
  }
  for (const Flag& flag : parse_flags(with_nvcc_variables(request, source), Dialect::nvcc)) {
    if (flag.is({"-std"})) command.push_back("-std=" + flag.value);
    if (flag.effect != Effect::preprocesses) continue;
    for (const std::string_view value : split(flag.value, flag.is({"-D"}) ? '\0' : ',')) {
      append(command, {flag.name, std::string(value)});
    }
  }
  return command;
}

}  // namespace

std::string compile_commands(const Request& request) {
  nlohmann::json entries = nlohmann::json::array();
  for (const Source& source : request.sources) {
    const bool cuda = source.language == Language::cuda;
    Arguments command = cuda ? as_clang_command(request, source) : compiler_of(request, source);
    if (!cuda) append(command, source.flags);
    const std::string object = fmt::format("{}-{}{}", entries.size(), source.path.stem().native(), object_mark);
    append(command, {"-c", source.path, "-o", object});
    entries.push_back({{"directory", request.working_directory.native()},
                       {"file", source.path.native()},
                       {"arguments", command},
                       {"output", object}});
  }
  return entries.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

void leave_compile_commands(const Request& request) {
  const fs::path file = request.working_directory / "compile_commands.json";
  const std::string text = compile_commands(request);
  const auto present = try_read_file(file);
  std::error_code absent;
  if (present == text || fs::is_symlink(file, absent) ||
      (identify(file) && !contains(present.value_or(""), object_mark)))
    return;
  try {
    write_file_atomically(file, text);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is for editors, and no build needs it
  }
}

}  // namespace fatwood
