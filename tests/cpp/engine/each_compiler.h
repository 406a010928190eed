#pragma once

#include "base/lacks.h"
#include "engine/project.h"

namespace fatwood {

// A project of one source and one library, under g++ and under Clang.
class EachCompiler : public Project, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (!find_program(GetParam(), request.environment)) return lacks(std::string(GetParam()) + " is not installed");
    request.cxx = {GetParam()};
  }

  [[nodiscard]] bool is_gcc() const { return request.cxx[0] == "g++"; }

  void use(std::string_view library, std::string_view source, const Arguments& flags = {"-std=c++20", "-w"}) {
    write("lib/lib.h", library);
    request.sources.clear();
    add_source("use.cpp", "#include <lib.h>\n" + std::string(source), flags);
  }

  // Builds and runs.
  std::string printed() {
    result = build(request, options);
    return run_process({{result.artifact}, {}, request.environment}).standard_output;
  }

  [[nodiscard]] testing::AssertionResult was_sliced() const {
    const UnitReport& unit = result.units.at(0);
    return testing::AssertionResult(unit.mode != Mode::plain) << unit.reason << '\n' << unit.sliced_output;
  }
};

inline auto both_compilers() { return testing::Values("g++", "clang++"); }

}  // namespace fatwood
