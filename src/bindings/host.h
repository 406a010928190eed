#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <exception>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/errors.h"
#include "bindings/gil.h"
#include "bindings/paths.h"
#include "engine/build.h"
#include "engine/chores.h"
#include "sdk/cuda/architectures.h"

namespace fatwood::bindings {

namespace nb = nanobind;

// Calls back into Python from a build, which runs without the GIL.
class Host {
 public:
  explicit Host(nb::handle methods) : methods_(methods) {}

  std::vector<Capability> visible_gpus() const {
    const WithGil gil;
    std::vector<Capability> gpus;
    for (const auto& [major, minor] : nb::cast<std::vector<std::pair<int, int>>>(methods_.attr("visible_gpus")())) {
      gpus.push_back({major, minor});
    }
    return gpus;
  }

  Arguments visible_amd_gpus() const {
    const WithGil gil;
    return nb::cast<Arguments>(methods_.attr("visible_amd_gpus")());
  }

  std::string hipify(const fs::path& file) const {
    const WithGil gil;
    try {
      const auto text = nb::cast<nb::bytes>(methods_.attr("hipify")(file));
      return {text.c_str(), text.size()};
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      throw Error(ErrorKind::build_failed, nb::repr(error.value()).c_str());
    }
  }

  void warn(std::string_view text) const {
    const WithGil gil;
    methods_.attr("warn")(to_python(text));
  }

  static fs::path python() {
    const WithGil gil;
    const nb::object program = nb::module_::import_("sys").attr("executable");
    return program.is_none() ? fs::path() : nb::cast<fs::path>(program);
  }

  // With the GIL.
  void do_later(const std::shared_ptr<Chores>& chores) const { methods_.attr("do_later")(chores); }

  // Ctrl-C can surface in any Python code. An exception from the next three must not unwind the engine while its
  // compilers run, so it is kept, and the build is told to stop.
  void tell(const char* method, std::string_view text) {
    keeping_exceptions([&] { methods_.attr(method)(to_python(text)); });
  }

  // A quiet build shows its progress instead.
  void follow(BuildOptions& options, bool verbose) {
    (verbose ? options.log : options.progress) = [this, verbose](std::string_view text) {
      tell(verbose ? "log" : "progress", text);
    };
  }

  bool interrupted() {
    keeping_exceptions([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
    return kept_ != nullptr;
  }

  void rethrow_kept() const {
    if (kept_) std::rethrow_exception(kept_);
  }

  template <typename Action>
  void keeping_exceptions(const Action& action) {
    if (kept_) return;
    const WithGil gil;
    try {
      action();
    } catch (const nb::python_error&) {
      kept_ = std::current_exception();
    }
  }

 private:
  nb::handle methods_;
  std::exception_ptr kept_;
};

}  // namespace fatwood::bindings
