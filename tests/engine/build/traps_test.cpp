// Programs on which a plausible slicer compiles without a word, and gives another answer.
#include <array>

#include "base/lacks.h"
#include "base/text.h"
#include "build/project.h"

namespace fatwood {
namespace {

using testing::AnyOf;

struct Trap {
  std::string_view rule;
  std::string_view library;
  std::string_view body;  // of `int probe()`
  int expected;
};

constexpr auto traps = std::to_array<Trap>({
    {"a gated overload still hides those further out",
     "struct Dead { explicit Dead(); }; char f(int); namespace in { void f(Dead&);"
     "template <class T> constexpr bool finds = requires(T t) { f(t); }; }",
     "return in::finds<int> ? 1 : 2;", 2},
    {"a member that is defined outside one of several specialisations is declared in it",
     "template <int> struct V; template <> struct V<1> { static int f() { return 41; } int g() { return f(); } };"
     "template <> struct V<2> { static int f(); }; inline int V<2>::f() { return 2; }",
     "return V<1>().g();", 41},
    {"a function template that is only instantiated explicitly keeps its body",
     "template <int N> int f(int x) { return N + x; } template int f<40>(int);"
     "extern \"C\" int _Z1fILi40EEii(int) __attribute__((weak));",
     "return _Z1fILi40EEii ? _Z1fILi40EEii(2) : 1;", 42},
    {"a braced list reaches an explicit gate",
     "struct Pair { int a, b; }; inline int f(Pair p) { return p.b; } inline int f(...) { return 1; }",
     "return f({2, 3});", 3},
    {"a null pointer reaches a dead class",
     "struct Dead; inline int f(Dead*) { return 4; } inline int f(...) { return 1; }", "return f(nullptr);", 4},
    {"a defaulted parameter is no gate",
     "struct Dead {}; inline int f(int, Dead = {}) { return 5; } inline int f(long) { return 1; }", "return f(0);", 5},
    {"a conversion to anything reaches a dead class",
     "struct Dead { explicit Dead() {} }; inline Dead one; struct Any { template <class T> operator T&() { return "
     "*static_cast<T*>(static_cast<void*>(this)); } }; inline int f(Dead&) { return 6; } inline int f(...) { return 1; "
     "}",
     "Any any; return f(any);", 6},
    {"a conversion to anything reaches a class that is never named",
     "struct Dead { explicit Dead() {} }; struct Any { template <class T> operator T() { return T(); } };"
     "inline int f(const Dead&) { return 7; } inline int f(...) { return 1; }",
     "return f(Any());", 7},
    {"an inherited constructor converts",
     "struct Base { Base(int) {} }; struct Dead : Base { using Base::Base; };"
     "inline int f(const Dead&) { return 8; } inline int f(...) { return 1; }",
     "return f(0);", 8},
    {"explicit template arguments allow a conversion",
     "template <class T> struct Box { Box(int) {} }; template <class T> int f(Box<T>) { return 9; }"
     "template <class T> int f(...) { return 1; }",
     "return f<char>(0);", 9},
    {"an address exposes every overload",
     "struct Dead {}; inline int f(Dead&) { return 0; } template <class T> int arity(int (*)(T&)) { return 10; }"
     "inline int arity(...) { return 1; }",
     "return arity(f);", 10},
    {"a member's address exposes every overload",
     "struct Dead {}; struct A { int f(Dead&); int f(int); };"
     "template <class T> constexpr bool single = requires { &T::f; };",
     "return single<A> ? 1 : 11;", 11},
    {"an alias template may discard a dead argument",
     "struct Dead; template <class> using Always = int; template <class> struct Trait { enum { n = 1 }; };"
     "template <> struct Trait<Always<Dead>> { enum { n = 12 }; };",
     "return Trait<int>::n;", 12},
    {"a constructor that is never chosen still suppresses the default one",
     "struct Dead { explicit Dead(); }; struct A { A(Dead&); }; template <class T> constexpr bool makes = requires { "
     "T(); };",
     "return makes<A> ? 1 : 13;", 13},
    {"a virtual function that is never called keeps its slot",
     "struct Dead; struct A { virtual int idle(Dead*) { return 0; } virtual int f() { return 14; } };"
     "inline int second(A& a) { return (*reinterpret_cast<int (***)(A*)>(&a))[1](&a); }",
     "A a; return second(a);", 14},
    {"a template's static member is instantiated by code that nobody calls",
     "inline int count = 0; template <class T> struct Entry { static inline int added = count += 15; };"
     "inline int idle() { return Entry<int>::added; }",
     "return count;", 15},
    {"a lambda's type brings its namespace",
     "namespace in { inline auto make() { return [] {}; } template <class T> int f(T) { return 16; } }"
     "inline int f(...) { return 1; }",
     "return f(in::make());", 16},
    {"a template argument brings its namespace",
     "namespace in { enum Kind {}; template <class T> int f(T) { return 17; } } template <class> struct Box {};"
     "inline int f(...) { return 1; }",
     "return f(Box<in::Kind>());", 17},
    {"a qualifier passes a function by",
     "namespace a { enum { n = 18 }; } namespace b { int a(); inline int get() { return a::n; } }", "return b::get();",
     18},
    {"an operator converts both operands",
     "namespace in { struct Text {}; struct Dead { Dead(Text, int = 0) {} };"
     "inline bool operator==(const Dead&, const Dead&) { return true; } }"
     "template <class T> constexpr bool compares = requires(T t) { t == t; };",
     "return compares<in::Text> ? 19 : 1;", 19},
    {"a stripped member of one specialisation is told from the others",
     "template <class T> struct Caster { int load() { return 20; } }; template <> struct Caster<char> { int load(); };"
     "template <class T> int go(T& t) { return t.load(); } inline Caster<int>* make() { return new Caster<int>; }",
     "return go(*make()) + sizeof(Caster<char>) - 1;", 20},
    {"a structured binding asks for tuple_size",
     "namespace std { template <class> struct tuple_size; template <decltype(sizeof 0), class> struct tuple_element; }"
     "struct A { int x = 1; template <int> int get() { return 21; } };"
     "template <> struct std::tuple_size<A> { static constexpr int value = 1; };"
     "template <> struct std::tuple_element<0, A> { using type = int; };",
     "auto [x] = A(); return x;", 21},
});

class Traps : public Project, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (!find_program(GetParam(), request.environment)) return lacks(std::string(GetParam()) + " is not installed");
    request.cxx = {GetParam()};
  }

  // Each is a program of its own, since their names clash.
  std::string probe(std::string_view library, const std::string& use) {
    write("lib/lib.h", library);
    request.sources.clear();
    add_source("use.cpp", use, {"-std=c++20", "-w"});
    add_source("main.cpp",
               R"(extern "C" int probe(), printf(const char*, ...); int main() { printf("%d", probe()); })");
    result = build(request, options);
    return run_process({{result.artifact}, {}, request.environment}).standard_output;
  }
};

TEST_P(Traps, EachRuleHolds) {
  for (const Trap& trap : traps) {
    SCOPED_TRACE(trap.rule);
    const std::string use = "#include <lib.h>\nextern \"C\" int probe() { " + std::string(trap.body) + " }\n";
    EXPECT_EQ(probe(std::string(trap.library) + "\nstruct Idle {};\n", use), std::to_string(trap.expected));
    EXPECT_THAT(mode(), AnyOf("sliced", "widened")) << result.units[0].sliced_output;
    EXPECT_LT(result.units[0].kept_tokens, result.units[0].tokens);
  }
}

TEST_P(Traps, TheSharedOnesGiveTheirNumbers) {
  const std::string named = variable(request.environment, "TRAPS");
  if (named.empty() || !fs::is_directory(named)) return lacks("TRAPS names no folder of cases");
  int count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(named)) {
    if (!entry.is_directory()) continue;
    SCOPED_TRACE(entry.path().native());
    const std::string expected = read_file(entry.path() / "expected");
    EXPECT_EQ(probe(read_file(entry.path() / "lib.h"), read_file(entry.path() / "use.cpp")), trim(expected));
    EXPECT_EQ(mode(), "sliced") << result.units[0].reason << result.units[0].sliced_output;
    ++count;
  }
  EXPECT_GT(count, 0);
}

INSTANTIATE_TEST_SUITE_P(Compilers, Traps, testing::Values("g++", "clang++"));

using Widening = Project;

TEST_F(Widening, AMissedBodyIsPutBackAndRemembered) {
  // No guess follows a class that only a dependent name leads to.
  write("lib/lib.h",
        "struct Hidden { int operator%(int) { return 5; } };\nstruct Holder { Hidden inner; };\n"
        "template <class T> int rest(T t) { return t.inner % 2; }\n");
  add_source("a.cpp", "#include <lib.h>\nint main() { return rest(Holder()); }\n");
  EXPECT_EQ(answer(), 5);
  EXPECT_EQ(mode(), "widened");
  EXPECT_THAT(result.units[0].reason, testing::HasSubstr("Hidden::operator%"));
  write("a.cpp", "#include <lib.h>\nint main() { return rest(Holder()) + 1; }\n");
  EXPECT_EQ(answer(), 6);
  EXPECT_EQ(mode(), "sliced");
}

TEST_F(Widening, ABodyThatTheCompilerInsistsOnIsPutBack) {
  write("lib/lib.h",
        "struct Hidden { template <class F> int operator%(F f) { return f(); } };\nstruct Holder { Hidden inner; };\n"
        "template <class T> int rest(T t) { return t.inner % [] { return 7; }; }\n");
  add_source("a.cpp", "#include <lib.h>\nint main() { return rest(Holder()); }\n");
  EXPECT_EQ(answer(), 7);
  EXPECT_EQ(mode(), "widened");
}

}  // namespace
}  // namespace fatwood
