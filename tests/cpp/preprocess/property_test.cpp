#include <random>

#include "base/text.h"
#include "preprocess/header_facts.h"
#include "preprocess/text_writer.h"
#include "preprocess/tree.h"

namespace fatwood {
namespace {

// Writes small files that include each other and share a few macros. Header n includes only those below n.
class Generator {
 public:
  static constexpr std::size_t header_count = 8;

  explicit Generator(unsigned seed) : random_(seed) {}

  // The last two are the user's, beside the source.
  static std::string header_path(std::size_t number) {
    return (is_own(number) ? "src/h" : "lib/h") + std::to_string(number);
  }

  std::string header(std::size_t number) {
    const std::string guard = "GUARD" + std::to_string(number);
    const std::string form =
        pick({"@", "#pragma once\n@", "#pragma once\n@", "#ifndef " + guard + "\n#define " + guard + "\n@#endif\n",
              "#if !defined(M0)\n#pragma once\n@#else\nint other;\n#endif\n"});
    return replace_all(form, "@", lines(number, 5));
  }

  std::string source() {
    std::string text;
    for (std::size_t count = 1 + below(3); count > 0; --count) {
      text += pick({"", "", "// comment\n", "#undef M1\n#define M1 7\n"}) + include(header_count);
    }
    return text + pick({"", "M0 ", "M1 ", "M3 "}) + "int rest;\n" + lines(header_count, 6);
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

 private:
  static bool is_own(std::size_t number) { return number + 2 >= header_count; }

  std::string include(std::size_t limit) {
    if (limit == 0) return "";
    const std::size_t number = below(limit);
    const std::string name = 'h' + std::to_string(number);
    return "#include " + (is_own(number) || below(4) == 0 ? '"' + name + '"' : '<' + name + '>') + '\n';
  }

  std::string line(std::size_t limit) {
    if (below(3) == 0) return include(limit);
    const std::string macro = 'M' + std::to_string(below(5));
    if (below(25) == 0) return pick({"#pragma push_macro(\"", "#pragma pop_macro(\""}) + macro + "\")\n";
    const std::string form = pick({
        "#undef @\n#define @ " + std::to_string(below(3)) + '\n',
        "#undef @\n#define @ (M2 + __LINE__)\n",
        "#undef @\n",
        "#undef F\n#define F(x, ...) #x x##_ __VA_ARGS__\n",
        "int v = F(a  b,\n  @);\n",
        "int v = @, line = __LINE__;\n",
        "auto file = __FILE__; int level = __INCLUDE_LEVEL__;\n",
        "int count = __COUNTER__;\n",
        "@ begins;\n",
        "#ifdef @\nint yes;\n" + include(limit) + "#else\nint no;\n#endif\n",
        "#if __has_include(<h3>) && !__has_include(<absent>)\nint has;\n#endif\n",
        // Clang 14's own -E miscounts lines from a raw string until its next marker, which the gap brings about.
        "auto raw = R\"(\n#define @ raw\n)\";" + std::string(10, '\n'),
        "/*\n#pragma once\n\n\n\n\n\n\n\n\n*/\n",
        "#pragma pack(1)\n",
        ("#ifdef M1\n#pragma push_macro(\"P\")\n#undef P\n#define P @\nP\n#pragma pop_macro(\"P\")\n"
         "#else\n#undef P\n#define P 7\n#endif\nP\n"),
    });
    return replace_all(form, "@", macro);
  }

  std::string lines(std::size_t limit, std::size_t most) {
    std::string text;
    for (std::size_t count = 1 + below(most); count > 0; --count) text += line(limit);
    return text;
  }

  std::mt19937 random_;
};

class GeneratedTrees : public Tree {};
INSTANTIATE_TEST_SUITE_P(, GeneratedTrees, compilers(), compiler_name);

// --gtest_shuffle with --gtest_repeat tries other seeds.
TEST_P(GeneratedTrees, GiveTheTokensOfAWholePreprocess) {
  const unsigned first_seed = GTEST_FLAG_GET(shuffle) ? 100 * testing::UnitTest::GetInstance()->random_seed() : 0;
  job.flags.push_back("-w");  // for a pop_macro without a push
  int joined = 0;
  for (unsigned seed = first_seed; seed < first_seed + 8; ++seed) {
    Generator generator(seed);
    for (std::size_t number = 0; number < Generator::header_count; ++number) {
      write(Generator::header_path(number), generator.header(number));
    }
    for (int source = 0; source < 3; ++source) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", source " + std::to_string(source));
      joined += run_and_compare(generator.source()).prefix.empty() ? 0 : 1;
      ASSERT_FALSE(HasFailure());
    }
  }
  EXPECT_GE(joined, 8);
}

TEST(Readers, TakeAnyText) {
  Generator generator(1);
  const std::vector<std::string> pieces = {"#",
                                           "# 1 \"a\"",
                                           " 1",
                                           " 2",
                                           " 3",
                                           "\n",
                                           "\n",
                                           "\\",
                                           "\r",
                                           "\"",
                                           "'",
                                           "R\"(",
                                           ")\"",
                                           "/*",
                                           "*/",
                                           "//",
                                           "1",
                                           "<",
                                           ">",
                                           "#if ",
                                           "#else",
                                           "#endif",
                                           "#define ",
                                           "#include ",
                                           "#include <a>",
                                           "#pragma once",
                                           "push_macro(",
                                           "GCC poison ",
                                           "\"<built-in>\""};
  for (int round = 0; round < 3000; ++round) {
    std::string text = "# 1 \"main\"\n";
    for (std::size_t count = generator.below(30); count > 0; --count) text += generator.pick(pieces);
    std::size_t end = 0;
    std::vector<std::string> included;
    for (const preprocess::Directive& directive : preprocess::find_directives(text)) {
      const auto header = preprocess::parse_header_name(directive.operands);
      if (directive.name == "include" && header) included.push_back(header->spelling());
      ASSERT_TRUE(end <= directive.begin && directive.begin < directive.end && directive.end <= text.size()) << text;
      end = directive.end;
    }
    std::vector<std::string> found;
    for (const auto& header : preprocess::find_facts(text).includes) found.push_back(header.spelling());
    ASSERT_EQ(found, included) << text;
    const auto transcript = preprocess::read_transcript(text);
    ASSERT_TRUE(transcript) << text;
    preprocess::TextWriter writer(round % 2 == 0);
    writer.write(*transcript, 0, std::vector<bool>(transcript->visits.size()));
    const std::string written = writer.take_text();
    ASSERT_TRUE(written.empty() || written.ends_with('\n')) << text;
  }
}

}  // namespace
}  // namespace fatwood
