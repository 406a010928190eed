#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string_view>

#include "frontend/direct/file_build.h"
#include "frontend/direct/module.h"

namespace fatwood::cli {

// What `fatwood build` is told to build, and `fatwood export` too.
class BuildArguments {
 public:
  FileBuild job;

  // All but the sources and the output. This object must stay where it is until they are parsed.
  void add_options_to(CLI::App& command);

  [[nodiscard]] FileBuild completed_job() const;
  // Nothing unless a module file stands in the place of sources. Throws Error.
  [[nodiscard]] std::optional<ModuleDescription> module() const;

  // Throws Error(bad_value) if an option was given that is neither listed nor about the output.
  void allow_only(const Arguments& allowed, std::string_view with_what) const;

 private:
  const CLI::App* command_ = nullptr;
  Arguments library_folders_;
  Arguments libraries_;
};

[[nodiscard]] bool is_module_file(const fs::path& path);

// Asks Python for its headers and its torch. A module that needs neither can do without a Python.
[[nodiscard]] Caller caller_for(const ModuleDescription& module);

}  // namespace fatwood::cli
