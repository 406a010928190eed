#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "base/files.h"
#include "base/shell.h"
#include "base/throws.h"
#include "engine/build.h"

namespace fatwood {

// A tree with a library folder, a store, and a compiler that logs its calls, other than questions, and runs the script
// "hook" before each compile. The product is a program, whose exit status is the answer.
class Project : public testing::Test {
 protected:
  Project() {
    write_file_atomically(path("c++"),
                          "#!/bin/sh\ncd_=" + quote_shell_word(folder.path().native()) +
                              "\n[ \"$1\" = '-###' ] || echo \"$*\" >> \"$cd_/calls\"\n"
                              "case \" $* \" in *' -c '*) . \"$cd_/hook\" ;; esac\nexec c++ \"$@\"\n",
                          true);
    write("hook", "");
    write("calls", "");
    make_folders(path("lib"));
    request = {.name = "probe",
               .product = Product::program,
               .cxx = {path("c++")},
               .working_directory = folder.path(),
               .environment = current_environment()};
    options.store = path("store");
  }

  [[nodiscard]] fs::path path(const std::string& name) const { return folder.path() / name; }

  void write(const std::string& name, std::string_view text) const {
    make_folders(path(name).parent_path());
    write_file(path(name), text);
  }

  void add_source(const std::string& name, std::string_view text, Arguments flags = {}) {
    write(name, text);
    flags.insert(flags.end(), {"-isystem", path("lib")});
    request.sources.push_back({path(name), name.ends_with(".cu") ? Language::cuda : Language::cxx, flags});
  }

  // Builds and runs.
  int answer() {
    write("calls", "");
    result = build(request, options);
    return run_process({{result.artifact}, {}, request.environment}).status;
  }

  // The names of the steps that the last build ran for its first source, apart from preprocessing and slicing.
  [[nodiscard]] Arguments steps_run() const {
    Arguments names;
    for (const StepReport& step : result.units.at(0).steps) {
      if (!step.cached && !step.name.starts_with("preprocess") && step.name != "slice") names.push_back(step.name);
    }
    std::ranges::sort(names);
    return names;
  }

  [[nodiscard]] std::string calls() const { return read_file(path("calls")); }
  [[nodiscard]] std::string_view mode(std::size_t unit = 0) const { return name_of(result.units.at(unit).mode); }

  testing::AssertionResult fails_with(std::string_view text) {
    write("calls", "");
    return throws(ErrorKind::build_failed, text, [&] { return build(request, options); });
  }

  TemporaryFolder folder;
  Request request;
  BuildOptions options;
  BuildResult result;
};

}  // namespace fatwood
