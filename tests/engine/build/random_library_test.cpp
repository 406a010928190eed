// Sliced or whole, a program answers alike. LIBRARY_SEEDS asks for a longer run.
#include "build/random_library.h"

#include "build/project.h"

namespace fatwood {
namespace {

using RandomLibraries = Project;

TEST_F(RandomLibraries, AnswerAlikeSlicedAndWhole) {
  const std::string asked = variable(request.environment, "LIBRARY_SEEDS");
  add_source("a.cpp", "", {"-std=c++20", "-w"});
  for (int seed = 0; seed < (asked.empty() ? 4 : std::stoi(asked)); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    std::string header;
    std::string source = "#include <lib.h>\nextern \"C\" int printf(const char*, ...);\n";
    std::string calls;
    for (int number = 0; number < 60; ++number) {
      const RandomLibrary library(number, seed % 4 == 3, random);
      header += library.header;
      source += "void ask" + std::to_string(number) + "() {\n" + library.questions + "}\n";
      calls += "ask" + std::to_string(number) + "();";
    }
    write("lib/lib.h", header);
    write("a.cpp", source + "int main() {" + calls + "}\n");
    const auto output = [&](bool slice) {
      options.slice = slice;
      result = build(request, options);
      return run_process({{result.artifact}, {}, request.environment}).standard_output;
    };
    const std::string whole = output(false);
    ASSERT_EQ(output(true), whole);
    ASSERT_THAT(mode(), testing::AnyOf("sliced", "widened")) << result.units[0].sliced_output;
    EXPECT_LT(result.units[0].kept_tokens, result.units[0].tokens * 9 / 10);
  }
}

}  // namespace
}  // namespace fatwood
