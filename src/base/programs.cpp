#include <fmt/format.h>

#include "base/files.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/text.h"

namespace fatwood {
namespace {

std::string search_path(const Environment& environment) {
  return environment.contains("PATH") ? environment.at("PATH") : "/usr/local/bin:/usr/bin:/bin";
}

bool is_path(std::string_view program) { return contains(fs::path(program).native(), "/"); }

}  // namespace

fs::path with_program_suffix(const fs::path& program) {
  if (program_suffix.empty() || lower_case(program.native()).ends_with(program_suffix)) return program;
  return program.native() + std::string(program_suffix);
}

std::optional<fs::path> find_program(std::string_view program, const Environment& environment,
                                     const fs::path& working_directory) {
  const auto usable = [&](const fs::path& path) -> std::optional<fs::path> {
    const fs::path file = with_program_suffix(working_directory / path);
    if (!can_execute(file)) return std::nullopt;
    return fs::absolute(file);
  };
  if (is_path(program)) return usable(program);
  const std::string folders = search_path(environment);
  for (const std::string_view folder : split(folders, path_list_separator)) {
    if (auto path = usable(fs::path(folder) / program)) return path;
  }
  return std::nullopt;
}

fs::path require_program(std::string_view program, const Environment& environment, const fs::path& working_directory) {
  if (auto path = find_program(program, environment, working_directory)) return *path;
  throw Error(ErrorKind::missing_tool,
              is_path(program)
                  ? fmt::format("cannot find '{}': no executable file is there", (working_directory / program).native())
                  : fmt::format("cannot find '{}' in any folder of PATH ({})", program, search_path(environment)));
}

ProcessResult run_briefly(const Command& command, const Cancellation& cancellation,
                          std::chrono::duration<double> limit) {
  const auto began = std::chrono::steady_clock::now();
  const auto is_late = [&] { return std::chrono::steady_clock::now() - began > limit; };
  try {
    return run_process(command, Cancellation([&] { return cancellation.cancelled() || is_late(); }));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::interrupted || !is_late()) throw;
    throw Error(ErrorKind::missing_tool, fmt::format("`{}` gave no answer in {:g} s. Run it by hand to see why.",
                                                     join_shell_words(command.arguments), limit.count()));
  }
}

}  // namespace fatwood
