#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string_view>

#include "frontend/files/file_build.h"
#include "frontend/modules/module.h"

namespace fatwood::cli {

// What `fatwood build` is told to build, and `fatwood export` too.
class BuildArguments {
 public:
  frontend::FileBuild job;

  // All but the sources and the output. This object must stay where it is until they are parsed.
  void add_options_to(CLI::App& command);

  [[nodiscard]] frontend::FileBuild completed_job() const;
  // Nothing unless a module file stands in the place of sources. Throws Error.
  [[nodiscard]] std::optional<frontend::ModuleDescription> module() const;

  // Throws Error(bad_value) if an option was given that is neither listed nor about the output.
  void allow_only(const Arguments& allowed, std::string_view with_what) const;

 private:
  const CLI::App* command_ = nullptr;
  Arguments library_folders_;
  Arguments libraries_;
};

[[nodiscard]] bool is_module_file(const fs::path& path);

// Asks Python for its headers and its torch. A module that needs neither can do without a Python.
[[nodiscard]] frontend::Caller caller_for(const frontend::ModuleDescription& module);

}  // namespace fatwood::cli
