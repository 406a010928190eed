#include <random>

#include "slicer/sliced.h"
#include "slicer/spelling/pretty_name.h"

namespace fatwood::slicer {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string_view> specializations_in(std::string_view function) {
  std::vector<std::string_view> texts;
  for (const TemplateId& id : read_pretty_name(function).specializations) texts.push_back(id.text);
  return texts;
}

TEST(PrettyNames, HaveEverySpecialisationButTheFunctionsOwnClass) {
  EXPECT_THAT(specializations_in("a::B<T>::R a::B<T>::f(C<T>) [with T = d::E<F<int> >]"),
              ElementsAre("C<T>", "F<int>", "d::E<F<int> >"));
  EXPECT_THAT(specializations_in("bool a::B<char>::operator<(C<int>)"), ElementsAre("a::B<char>", "C<int>"));
  EXPECT_EQ(read_pretty_name("void a::B<T>::f(int) [with T = int]").scope, "a::B");
}

TEST(PrettyNames, MayBeAnyText) {
  const std::vector<std::string> pieces = {"a", "::",       "<", ">",       "(",          ")",
                                           " ", "operator", "~", " [with ", "{anonymous}"};
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    for (auto left = random() % 14; left > 0; --left) text += pieces[random() % pieces.size()];
    for (const std::string_view id : specializations_in(text)) {
      ASSERT_TRUE(id.ends_with('>') && text.find(id) != std::string::npos) << text;
    }
  }
}

TEST(Spellings, AreInDoubtIfEarlierTextMayMakeTheTypeOtherwise) {
  const auto doubts = [](const std::string& between) {
    Sliced slice(
        "template <class T, class U = int> struct Box; template <class T> struct Other { Box<T, int>* p; };"
        "template <class T> struct Plain {}; struct Item;" +
            between + "void first(Box<Item>*);",
        "");
    return slice->doubtful_spellings(std::vector<std::string_view>{"void f(Box<Item>, Plain<int>)"});
  };
  EXPECT_THAT(doubts("struct A : Plain<Item> {}; struct B : Other<char> {};"), IsEmpty());
  EXPECT_THAT(doubts("struct A : Other<Item> {};"), ElementsAre(testing::Key("Box<Item>")));
  EXPECT_THAT(doubts("using Alias = Item; void f(Box<Alias, int>*);"), ElementsAre(testing::Key("Box<Item>")));
}

}  // namespace
}  // namespace fatwood::slicer
