#include "flags/shell_text.h"

#include "base/text.h"
#include "frontend/skeleton.h"

namespace fatwood {
namespace {

class ShellText : public Skeleton {
 protected:
  Arguments words(const std::string& text) { return flag_words({&text, 1}, {environment, at("out"), caller.warn}); }

  Environment environment = {{"HOME", "/my home"}, {"TWO", " a  b"}, {"EMPTY", ""}, {"OBJECTS", "*.o"}};
};

TEST_F(ShellText, GivesWhatAShellGives) {
  for (const char* file : {"out/b.o", "out/a.o", "out/.hidden.o", "out/sub dir/c.a"}) write(file);
  for (const std::string text :
       {"-I$$HOME/x", "\"-I$$HOME/x\" '$$HOME' \\$$HOME", "-D$${TWO}c x$$EMPTY $$EMPTY \"$$EMPTY\"",
        "-I ~/x -I~/x '~' ~", "*.o '*.o' [ab].? *.none */*.a \\*.o", "$$OBJECTS \"$$OBJECTS\"",
        "-L$$PWD a$$ \"a\\b\\\"\" a#b", "'a;b' \"\\`\"x"}) {
    const Command shell{{"/bin/sh", "-c", "printf '%s\\n' " + replace_all(text, "$$", "$")}, at("out"), environment};
    std::string ours;
    for (const std::string& word : words(text)) ours += word + '\n';
    EXPECT_EQ(ours, run_process(shell).standard_output) << text;
  }
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(ShellText, RefusesWhatOnlyAShellCanDoAndNamesTheFlag) {
  for (const std::string text : {"-I`pwd`/x", "\"-I`pwd`\"", "-I$$(pwd)", "-I$(pwd)", "-I$${A:-b}", "-D$$1",
                                 "-I ~root/x", "-O2; true", "2>log", "# note", "-Da$.", "$cflags", "'open"}) {
    EXPECT_THAT([&] { return words(text); }, throws_mentioning(text));
  }
  EXPECT_THAT(words("-DF(x)=x>1 -DT=a<b> '`'"), testing::ElementsAre("-DF(x)=x>1", "-DT=a<b>", "`"));
}

TEST_F(ShellText, AVariableWithNoValueIsNeverLeftOutInSilence) {
  EXPECT_THAT(words("-Wl,-rpath,'$ORIGIN'/a -I$$UNSET/b"), testing::ElementsAre("-Wl,-rpath,/a", "-I/b"));
  EXPECT_THAT(warnings,
              testing::ElementsAre(testing::HasSubstr("'$$ORIGIN'"), testing::HasSubstr("UNSET, which is not")));
  caller.warn = nullptr;
  EXPECT_THAT([&] { return words("-I$HOME"); }, throws_mentioning("-I$HOME", "$$NAME"));
  EXPECT_THAT([&] { return words("-I$$UNSET"); }, throws_mentioning("-I$$UNSET", "not set"));
  EXPECT_THAT(words(R"('$ORIGIN' \$a "\$b")"), testing::ElementsAre("$ORIGIN", "$a", "$b"));
}

}  // namespace
}  // namespace fatwood
