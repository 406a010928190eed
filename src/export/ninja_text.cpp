#include "export/ninja_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/shell.h"
#include "base/text.h"
#include "flags/editing.h"
#include "flags/summary.h"
#include "toolchain/link/device_link.h"
#include "toolchain/link/linker.h"
#include "toolchain/msvc/msvc.h"
#include "toolchain/plain.h"
#include "toolchain/tools.h"

namespace fatwood {
namespace {

constexpr std::string_view ninja_heading = R"(# Written by `fatwood export`.
ninja_required_version = 1.3

rule compile
  command = $line
  description = compile $in
  deps = gcc

rule link
  command = $line
  description = link $out
)";

class NinjaWriter {
 public:
  NinjaWriter(const Request& request, fs::path objects_folder)
      : request_(request), objects_folder_(std::move(objects_folder)) {}

  NinjaExport write(const fs::path& output) {
    result_.text = ninja_heading;
    const bool links = request_.product != Product::object || request_.sources.size() > 1;
    Arguments objects;
    for (const Source& source : request_.sources) {
      // Numbered, since sources in different folders may have one name.
      const fs::path folder = objects_folder_ / std::to_string(objects.size());
      objects.push_back(links ? folder / source.path.filename().replace_extension(".o") : output);
      add_compile(source, folder, objects.back());
    }
    if (needs_device_link(request_)) {
      const std::string joined = objects_folder_ / "device.o";
      Arguments spelled;
      std::ranges::transform(objects, std::back_inserter(spelled), path_for_nvcc);
      add_link(joined, objects, device_link_command(request_, spelled, path_for_nvcc(joined)));
      objects.push_back(joined);
    }
    if (links) add_link(output, objects, link_command(request_, objects, output));
    result_.text += fmt::format("\ndefault {}\n", ninja_path(output.native()));
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::string shell_line(const Arguments& command) const {
    Arguments words;
    for (const auto& [name, value] : tool_variables(request_.environment))
      words.push_back(fmt::format("{}={}", name, value));
    if (!words.empty()) words.insert(words.begin(), "env");
    append(words, command);
    // Flags may hold relative paths.
    return fmt::format("cd {} && {}", quote_shell_word(request_.working_directory.native()), join_shell_words(words));
  }

  void add_compile(Source source, const fs::path& folder, const std::string& object) {
    const bool cuda = source.language == Language::cuda;
    // Ninja would look for the headers that they lead to in its own folder.
    anchor_paths(source.flags, request_.working_directory, dialect_of(source.language));
    std::string path = source.path;
    if (const std::string* text = generated_text(request_, source)) {
      // Its own path may hold other text by now.
      path = result_.sources.emplace_back(folder / source.path.filename(), *text).path;
      source.flags.push_back((cuda ? "-I" : "-iquote") + source.path.parent_path().native());
    }
    const std::string rule = object + ".d";
    const Arguments command = plain_command(request_, source, {path, object, rule});
    std::string line = shell_line(command);
    // nvcc writes these two as they are, and ninja would then find the file changed at every run.
    if (cuda && line.find_first_of("$#") != std::string::npos) {
      line += " && " + join_shell_words(Arguments{"sed", "-i", R"(s/\\\?\$/$$/g; s/#/\\#/g)", rule});
    }
    result_.text += fmt::format("\nbuild {}: compile {}\n  depfile = {}\n  line = {}\n", ninja_path(object),
                                ninja_path(path), ninja_value(rule), ninja_value(line));
  }

  void add_link(const std::string& output, const Arguments& objects, const Arguments& command) {
    result_.text += fmt::format("\nbuild {}: link", ninja_path(output));
    for (const std::string& object : objects) result_.text += ' ' + ninja_path(object);
    std::vector<fs::path> libraries = files_named_by(request_.link_flags, request_.working_directory);
    std::ranges::copy_if(library_candidates(request_), std::back_inserter(libraries),
                         [](const fs::path& file) { return identify(file).has_value(); });
    if (!libraries.empty()) result_.text += " |";
    for (const fs::path& library : libraries) result_.text += ' ' + ninja_path(library.native());
    result_.text += fmt::format("\n  line = {}\n", ninja_value(shell_line(command)));
  }

  const Request& request_;
  fs::path objects_folder_;
  NinjaExport result_;
};

}  // namespace

std::string ninja_value(std::string_view text) {
  if (text.find_first_of(std::string_view("\r\n\0", 3)) != std::string_view::npos) {
    throw Error(ErrorKind::bad_value, fmt::format("A ninja file cannot hold the line break in: {}", text));
  }
  return replace_all(text, "$", "$$");
}

std::string ninja_path(std::string_view path) {
  if (contains(path, "|")) {
    throw Error(ErrorKind::bad_value, fmt::format("A ninja file cannot hold the '|' in {}. Rename it.", path));
  }
  return replace_all(replace_all(ninja_value(path), " ", "$ "), ":", "$:");
}

NinjaExport export_for_ninja(const Request& request, const fs::path& objects_folder, const fs::path& output) {
  if (is_msvc(request.cxx)) {
    throw Error(ErrorKind::bad_value, "A build with MSVC cannot be exported for ninja. Export compile_commands.json.");
  }
  return NinjaWriter(request, objects_folder).write(output);
}

}  // namespace fatwood
