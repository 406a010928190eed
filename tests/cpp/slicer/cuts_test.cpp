// What the rules let go. That they keep the program the same is tested with real compilers, in tests/engine/build.
#include "slicer/sliced.h"

namespace fatwood::slicer {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Cuts, WhatIsNotNamedGoesAndTheUsersTextStays) {
  const Sliced slice("inline int used() { return 1; }\ninline int unused() { return 2; }\nstruct Idle { int x; };",
                     "static int never_called() { return used(); }");
  EXPECT_TRUE(slice.keeps("return 1;"));
  EXPECT_TRUE(slice.keeps("never_called"));
  EXPECT_FALSE(slice.keeps("unused"));
  EXPECT_FALSE(slice.keeps("Idle"));
}

TEST(Cuts, ALocalHidesItsNamesakeAndAQualifierChoosesItsNamespace) {
  const Sliced slice("inline int size() { return 1; }\nnamespace a { int f(char); }\nnamespace b { int f(long); }",
                     "int g(int size) { return size + a::f(0); }");
  EXPECT_FALSE(slice.keeps("size()"));
  EXPECT_TRUE(slice.keeps("f(char)"));
  EXPECT_FALSE(slice.keeps("f(long)"));
}

TEST(Cuts, AnOverloadOrSpecialisationForADeadClassGoes) {
  const Sliced slice(R"(struct Dead {}; struct Live {};
                        int show(const Dead&); int show(const Live&);
                        template <class T> struct Trait; template <> struct Trait<Dead> { int a; };
                        template <> struct Trait<Live> { int b; };)",
                     "int g(Live x) { return show(x) + sizeof(Trait<Live>); }");
  EXPECT_FALSE(slice.keeps("Dead"));
  EXPECT_TRUE(slice.keeps("int b;"));
}

TEST(Cuts, AConversionToNumbersOpensNoGateButOneToAnythingDoes) {
  const auto slice = [](const std::string& header) {
    return Sliced(
        "namespace std { template <class> struct is_integral; template <bool, class> using enable_if_t = int; }"
        "struct Dead {}; int show(const Dead&); int show(int);"
        "struct Any { " +
            header + " operator T() const; };",
        "int g(Any x) { return show(x); }");
  };
  EXPECT_FALSE(slice("template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0>").keeps("Dead"));
  EXPECT_TRUE(slice("template <class T>").keeps("show(const Dead&)"));
}

TEST(Cuts, AClassThatOnlyAnOperandCouldBecomeKeepsTheConstructorsThatConvert) {
  const Sliced slice(R"(struct Held {}; struct Base {};
                        struct Big : Base { Big(long number, Held* = nullptr) : held() {} Big(Held); Held held; };
                        bool operator==(const Big&, int);)",
                     "enum Kind {}; bool g(Kind kind) { return kind == 1; }");
  EXPECT_TRUE(slice.keeps("Big(long number"));
  EXPECT_TRUE(slice.keeps("operator==(const Big&, int)"));
  EXPECT_FALSE(slice.keeps("Held"));
  EXPECT_FALSE(slice.keeps("Base"));
}

TEST(Cuts, AnOperatorsResultIsItselfWhereDeviceCodeMayReadItsName) {
  const auto slice = [](const std::string& value) {
    return Sliced("struct Big { Big(long) {} }; Big operator+(const Big&, int);",
                  "template <class T> __attribute__((global)) void k(const char** p) { *p = " + value + "; }",
                  {.cuda = true, .gcc = true});
  };
  EXPECT_TRUE(slice("nullptr").keeps("__fatwood_shell_result", 1));
  EXPECT_FALSE(slice("__PRETTY_FUNCTION__").keeps("__fatwood_shell", 1));
}

TEST(Cuts, NeitherAnAliasTemplateNorAMemberThatIsNamedLikeAClassOpensAGate) {
  const Sliced slice(R"(template <class T> struct Box {}; template <class T> using Crate = Box<T>;
                        struct size; struct Base { int size(); }; struct Dead : Base { using Base::size; };
                        template <class T> int show(const Crate<T>&); int show(const Dead&); int show(int);)",
                     "int g() { return show(1); }");
  EXPECT_FALSE(slice.keeps("Box"));
  EXPECT_FALSE(slice.keeps("Dead"));
}

TEST(Cuts, AClassThatInjectsOperatorsGoesUnlessOneIsDeclaredForIt) {
  const std::string library = R"(template <class T> struct Equal { friend bool operator==(T, T) { return true; } };
      struct A; struct B; bool operator==(A, A); struct ForA : Equal<A> {}; struct ForB : Equal<B> {};)";
  EXPECT_TRUE(Sliced(library, "").keeps("ForA"));
  EXPECT_FALSE(Sliced(library, "").keeps("ForB"));
}

TEST(Cuts, APragmaThatPopsNamesNothing) {
  const Sliced slice("int pop(char);\n#pragma GCC visibility push(default)\n#pragma GCC visibility pop\nint f();",
                     "int g() { return f(); }");
  EXPECT_FALSE(slice.keeps("pop(char)"));
}

TEST(Cuts, KeptTextStaysAtItsFileAndLine) {
  const Sliced slice(std::string(40, '\n') + "int dead();\nint live();", "int g() { return live(); }");
  EXPECT_TRUE(slice.keeps("# 42 \"lib.h\" 3\nint live();"));
}

constexpr std::string_view two_classes = R"(
  struct A { int f() { return 1; } int operator[](int) { return 2; } };
  struct B { int f() { return 3; } int operator[](int) { return 4; } };
  inline int only_a(A& a) { return a.f() + a[0]; }
  inline int holds_b(B&) { return 0; })";

TEST(Bodies, AnInlineFunctionCallsOnlyMembersOfTheClassesThatItCanReach) {
  const Sliced slice(two_classes, "int g(A& a) { return only_a(a); }\nint h(B& b) { return holds_b(b); }");
  EXPECT_TRUE(slice.keeps("return 1;"));
  EXPECT_TRUE(slice.keeps("return 2;"));
  EXPECT_FALSE(slice.keeps("return 3;"));
  EXPECT_FALSE(slice.keeps("return 4;"));
}

TEST(Bodies, AnUndefinedSymbolNamesItsBodyWhichWideningPutsBack) {
  Sliced slice(two_classes, "int g(A& a) { return only_a(a); }\nint h(B& b) { return holds_b(b); }");
  EXPECT_THAT(slice.misses("_ZN1C1fEv"), IsEmpty());
  const std::vector<std::string> bodies = slice.misses("_ZN1B1fEv");
  EXPECT_THAT(bodies, ElementsAre("B::f/0"));
  slice->widen(bodies);
  EXPECT_TRUE(slice.keeps("return 3;"));
  EXPECT_FALSE(slice.keeps("return 4;"));
  slice->widen_fully();
  EXPECT_TRUE(slice.keeps("return 4;"));
}

TEST(Bodies, OneThatWasMissedBeforeIsKeptFromTheStart) {
  const Sliced slice(two_classes, "int g(A& a) { return only_a(a); }\nint h(B& b) { return holds_b(b); }",
                     {.needed_bodies = {"B::f/0"}});
  EXPECT_TRUE(slice.keeps("return 3;"));
}

TEST(Bodies, AnExportedOverloadIsNotTakenForItsStrippedNamesake) {
  const Sliced slice("struct B {}; struct A { int f(int); int f(B&) { return 1; } }; template <class> int size();",
                     "int g(A& a) { return a.f(1); }\nint h() { return sizeof(B); }");
  EXPECT_FALSE(slice.keeps("return 1;"));
  EXPECT_THAT(slice.misses("_ZN1A1fEi"), IsEmpty());
  EXPECT_THAT(slice.misses("_ZN1A1fB16fatwood_strippedER1B"), ElementsAre("A::f/1"));
}

TEST(Bodies, OneThatDecidesATypeOrAConstantStays) {
  const Sliced slice("struct A { constexpr int f() { return 1; } auto g() { return 2; } int h() { return 3; } };",
                     "using T = decltype(A().f() + A().g() + A().h());");
  EXPECT_TRUE(slice.keeps("return 1;"));
  EXPECT_TRUE(slice.keeps("return 2;"));
}

constexpr std::string_view kernel = "template <class T> __attribute__((global)) void kernel(T) {}\n";

TEST(Views, TheDevicesHasNoHostBodyThatCannotLaunch) {
  const Sliced slice("inline int on_host() { return 1; }\n__attribute__((device)) inline int on_device() { return 2; }",
                     std::string(kernel) +
                         "void g() { kernel<<<1, 1>>>(on_host()); }\n"
                         "__attribute__((global)) void h() { on_device(); }",
                     {.cuda = true});
  EXPECT_TRUE(slice.keeps("return 1;", 0));
  EXPECT_FALSE(slice.keeps("return 1;", 1));
  EXPECT_TRUE(slice.keeps("return 2;", 1));
}

TEST(Views, TheDevicesHasOnlyTheUsersHostCodeThatInstantiatesAKernel) {
  const Sliced slice(R"(__asm(".globl x"); struct Tensor {};)", std::string(kernel) + R"(
      __attribute__((global)) void plain() {}
      static __attribute__((device)) int internal;
      template <class T> void launch() { kernel<<<1, 1>>>(T()); }
      void by_template() { launch<int>(); }
      void* by_address() { return &internal; }
      void with_lambda() { auto f = [] __attribute__((device)) () {}; }
      void idle(Tensor) { plain<<<1, 1>>>(); })",
                     {.cuda = true});
  for (const std::string_view name : {"plain()", "launch()", "by_template", "by_address", "with_lambda"}) {
    EXPECT_TRUE(slice.keeps(name, 1));
  }
  EXPECT_FALSE(slice.keeps("Tensor", 1));
  EXPECT_TRUE(slice.keeps("idle", 0));
}

TEST(Views, AllHaveTheBodiesThatMayInstantiateAKernel) {
  const Sliced by_library(std::string(kernel) + "inline void launch() { kernel<<<1, 1>>>(1); }",
                          "void g() { launch(); }", {.cuda = true});
  EXPECT_TRUE(by_library.keeps("kernel<<<1, 1>>>(1)", 1));
  const std::string caller = "template <class F> void call(F f) { f(7); }";
  for (const std::string_view user : {"void g() { call([](auto x) { kernel<<<1, 1>>>(x); }); }",
                                      "template <class T> struct F { void operator()(T x) { kernel<<<1, 1>>>(x); } };"
                                      "void g() { call(F<int>()); }"}) {
    EXPECT_TRUE(Sliced(caller, std::string(kernel).append(user), {.cuda = true}).keeps("f(7)", 1));
  }
}

TEST(Views, WithALibrarysKernelTemplateNoDeviceBodyGoesOnAGuess) {
  const std::string variant = "struct Variant { __attribute__((device)) Variant(int, int) { int made; } };\n";
  const std::string maker = "template <class V> __attribute__((global)) void run() { V v(1, 2); }\n";
  const Sliced slice(variant + maker + "template <class V> void launch() { run<V><<<1, 1>>>(); }",
                     "template void launch<Variant>();", {.cuda = true});
  EXPECT_TRUE(slice.keeps("int made;", 1));
  EXPECT_FALSE(Sliced(variant + maker, "void g(Variant&);", {.cuda = true}).keeps("int made;", 1));
}

TEST(Cuts, AConstructorFromATagKeepsItsBodyForTemplatesThatUseTheTag) {
  const std::string library = R"(struct Tag {}; struct Ref { explicit Ref(Tag) { int tagged; } };
      template <class T> struct Maker { static int make() { T made(Tag{}); return 0; } };)";
  EXPECT_TRUE(Sliced(library, "int g(Ref ref) { return Maker<Ref>::make(); }").keeps("int tagged;"));
  EXPECT_FALSE(Sliced(library, "int g(Ref ref) { return 0; }").keeps("int tagged;"));
}

TEST(Explain, GivesTheChainFromTheUsersText) {
  Sliced slice("struct Deep {};\nstruct Near { Deep d; };\nstruct Idle {};", "int g(Near);");
  EXPECT_THAT(slice->explain("Deep"),
              AllOf(HasSubstr("Deep (lib.h:1): kept"), HasSubstr("Near::d"), HasSubstr("g (use.cpp:2)")));
  EXPECT_THAT(slice->explain("Idle"), HasSubstr(": cut"));
  EXPECT_THAT(slice->explain("Absent"), HasSubstr("Nothing called Absent"));
}

TEST(Parsing, ATemplateHeaderMayUseItsOwnTemplateParameter) {
  const Sliced slice("template <template <class> class F, class T, class = F<T>> int idle(int);", "int x;");
  EXPECT_FALSE(slice.keeps("idle"));
}

TEST(Parsing, DeepNestingAndLoneBracketsAreRefused) {
  EXPECT_THROW(Sliced("int x = " + std::string(2000, '(') + "1" + std::string(2000, ')') + ";", ""), CannotSlice);
  EXPECT_THROW(Sliced("void f() {", ""), CannotSlice);
  std::string namespaces;
  for (int depth = 0; depth < 300; ++depth) namespaces += "namespace a {";
  EXPECT_THROW(Sliced(namespaces + std::string(300, '}'), ""), CannotSlice);
}

TEST(Slicer, KeepsUnusedTextThatNumbersLambdasOrAssembles) {
  const Sliced sliced(
      "struct A { static constexpr auto p = [] {}; static constexpr auto q = [] {}; };"
      "static void table() { asm(\".long 3\" ::); } inline void idle() { asm(\"nop\" ::); }",
      "auto x = A::q;");
  EXPECT_TRUE(sliced.keeps("p = [] {}"));
  EXPECT_TRUE(sliced.keeps(".long 3"));
  EXPECT_FALSE(sliced.keeps("nop"));
}

}  // namespace
}  // namespace fatwood::slicer
