// Programs on which a plausible slicer compiles without a word, and gives another answer.
#include <array>
#include <span>

#include "base/text.h"
#include "engine/each_compiler.h"

namespace fatwood {
namespace {

struct Trap {
  std::string_view rule;
  std::string_view library;
  std::string_view body;  // of `int probe()`
  int expected = 0;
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
    {"a label in an unused function renames what it declares",
     "extern \"C\" { int other() { return 2; } inline void unused() { extern int named() asm(\"other\"); } }",
     "extern int named(); return named();", 2},
    {"an attribute in an unused function makes what it declares weak",
     "inline void unused() { extern int absent __attribute__((weak)); (void)absent; } extern int absent;",
     "int* volatile address = &absent; return address ? 1 : 2;", 2},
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

constexpr auto lookup_traps = std::to_array<Trap>({
    {"a class is declared where a base, a specialisation, an enumerator, an assertion or a default first names it",
     "template <class> struct W {}; namespace in { struct Unused : W<struct A> {}; enum { size = sizeof(struct B*) };"
     "static_assert(sizeof(struct C*)); template <class = struct D> struct Other; int list[] = {sizeof(struct E*)};"
     "struct Host { friend void take(struct F*); }; template <class> struct V; template <> struct V<struct G> {}; }"
     "struct A {}; struct B {}; struct C {}; struct D {}; struct E {}; struct F {}; struct G {};"
     "namespace in { inline int outer() { return __is_same(A, ::A) + __is_same(B, ::B) + __is_same(C, ::C) +"
     "__is_same(D, ::D) + __is_same(E, ::E) + __is_same(F, ::F) + __is_same(G, ::G); } }",
     "return 10 + in::outer();", 10},
    {"a lambda's own class hides nothing outside it",
     "constexpr int own = 3; namespace in { inline auto f{[] { struct own {}; return own(); }};"
     "inline int get() { return own; } }",
     "return in::get();", 3},
    {"what stands in for a cut overload cannot be called",
     "template <class T> struct Box {}; template <class T> int f(Box<T>); struct Any { template <class T> operator "
     "T&(); };"
     "template <class T> constexpr bool calls = requires(T t) { f(t); } || requires(T t) { f<>(t); };",
     "return calls<Any> ? 1 : 2;", 2},
    {"the variable of a range-for is not in scope in the range",
     "inline int all[1] = {1}; namespace in { inline int all[1] = {3}; inline int f() { for (int all : all) return "
     "all; } }",
     "return in::f() * all[0];", 3},
    {"an array is not in scope in its bound",
     "constexpr int n = 1; namespace in { constexpr int n = 4; inline int f() { char n[n]; return sizeof n; } }",
     "return in::f() * n;", 4},
    {"a product that is assigned to declares nothing",
     "inline int x = 1; namespace in { inline int x = 5; struct S { int n; int& operator*(int m) { n = m; return ::x; "
     "} };"
     "inline int f() { S s; s * x = 0; return s.n; } }",
     "return in::f();", 5},
    {"a default may use a template that is declared later",
     "struct D { D(int, int b = pick<1, 6>()) : v(b) {} template <int, int B> static int pick() { return B; } int v; };"
     "inline int f(D d) { return d.v; } inline int f(...) { return 1; }",
     "return f(0);", 6},
    {"comparisons in two defaults are no template arguments",
     "namespace far { template <class> struct low; } constexpr int low = 1;"
     "struct H { int operator()(int a = low < 2, int b = low > 0) { return 5 + a + b; } }; struct Holder { H h; };"
     "template <class T> int call(T t) { return t.h(); }",
     "return call(Holder());", 7},
    {"a member in parentheses takes a braced list",
     "struct Pair { int a, b; }; struct A { int f(Pair p) { return p.b; } int f(...) { return 1; } };"
     "template <class T> int call(T t) { if constexpr (requires { (t.f)({1, 8}); }) return (t.f)({1, 8}); else return "
     "1; }",
     "return call(A());", 8},
    {"a static member that an object selects gives its address",
     "struct Dead {}; struct A { static int f(Dead&) { return 0; } }; template <class T> struct Size { enum { n = 1 }; "
     "};"
     "template <class T> requires requires { sizeof(T); } struct Size<T> { enum { n = 9 }; };"
     "template <class T> int size(int (*)(T&)) { return Size<T>::n; }",
     "return size(A().f);", 9},
    {"a friend class is the one that a using-declaration brings",
     "namespace far { struct Key { template <class T> static constexpr bool opens = requires { T::n; }; }; }"
     "namespace in { using far::Key; class Safe { friend class Key; static constexpr int n = 0; }; }",
     "return far::Key::opens<in::Safe> ? 12 : 1;", 12},
    {"a befriended specialisation needs its template",
     "namespace in { template <class> class Owner; template <class T> class Pointer { friend class Owner<T>; }; }"
     "struct Owner {};",
     "return 11 + sizeof(Owner) + sizeof(in::Pointer<int>);", 13},
    {"a local extern names a variable that is defined later",
     "inline int f() { extern const int later[]; return later[0]; } inline const int later[] = {10};", "return f();",
     10},
    {"a class that is declared after its namesake hides nothing before",
     "namespace a { enum { n = 11 }; } namespace b { int a(); template <class> int get() { return a::n; } struct a; }",
     "return b::get<int>();", 11},
});

// Each adds to `count` before main.
constexpr auto start_up_traps = std::to_array<Trap>({
    {"a member alias that nothing names",
     "template <class T> struct Auto { static inline const int id = count += 2; template <const int*> struct Force;"
     "using Forced = Force<&id>; };",
     "struct Mine : Auto<Mine> {};", 2},
    {"a member function that is only declared",
     "template <class T> struct Auto { static const int id; template <const int*> struct Force; void f(Force<&id>*); };"
     "template <class T> const int Auto<T>::id = count += 3; struct Unused : Auto<Unused> {};",
     "", 3},
    {"an alias that is no template", "using Four = Entry<4>; inline int idle() { return Four::get(); }", "", 4},
    {"a derived class", "struct Five : Entry<5> {}; inline int idle() { return Five::get(); }", "", 5},
    {"a function's result", "Entry<6> make(); inline int idle() { return make().get(); }", "", 6},
    {"a field", "struct Holder { Entry<7> e; }; inline int idle(Holder h) { return h.e.get(); }", "", 7},
    {"a template that knows nothing of it",
     "struct Holder { Entry<8> e; }; template <class T> int deep(T t) { return t.e.get(); }"
     "inline int idle(Holder h) { return deep(h); }",
     "", 8},
    {"an operator",
     "struct Tag {}; template <class T> int operator+(Tag, T) { return Entry<sizeof(T) + 8>::get(); }"
     "inline int idle(Tag t) { return t + 'c'; }",
     "", 9},
    {"a specialised member", "template <class> struct A { static Add a; }; template <> inline Add A<int>::a(10);", "",
     10},
    {"a constructor attribute in a template",
     "template <class> struct A { __attribute__((used, constructor)) static void init() { count += 11; } };"
     "struct Unused : A<Unused> {}; inline auto idle() { return &Unused::init; }",
     "", 11},
    {"a temporary that a reference binds", "typedef const Add& Ref; static Ref a = 5; static const Add& b = 7;", "",
     12},
    {"a second declarator of a member", "struct A { static inline int a = 0, b = count += 13; };", "", 13},
    {"an argument that is a generic lambda", "static Add a([](auto n) { return n; }(14));", "", 14},
    {"a variable template with an argument",
     "constexpr int n = 15; template <class> Add added(n); inline void* idle() { return &added<int>; }", "", 15},
});

constexpr std::string_view start_up_library =
    "inline int count = 0; struct Add { Add(int n) { count += n; } };"
    "template <int N> struct Entry { static inline int id = count += N; static int get() { return id; } };";

// `body` is a file that lacks the library, and defines `int probe()`.
constexpr auto linkage_traps = std::to_array<Trap>({
    {"a constant that was declared extern", "extern const int n[1]; const int n[1] = {2};",
     "extern const int n[]; int probe() { return n[0]; }", 2},
    {"a constexpr one", "extern const int n; constexpr int n = 3;", "extern const int n; int probe() { return n; }", 3},
    {"a constexpr reference", "static int n = 4; constexpr int& r = n;", "extern int& r; int probe() { return r; }", 4},
    {"a constant member", "struct A { int n; static const A one; }; constexpr A A::one{5};",
     "struct A { int n; static const A one; }; int probe() { return A::one.n; }", 5},
    {"a specialisation of an inline member",
     "template <class> struct A { int f() { return 1; } }; template <> int A<int>::f() { return 6; }",
     "template <class> struct A { int f(); }; int probe() { return A<int>().f(); }", 6},
    {"an instantiated member that takes a dead class",
     "struct Dead {}; template <class> struct A { int f(Dead); }; template <class T> int A<T>::f(Dead) { return 7; }"
     "template struct A<int>;",
     "struct Dead {}; template <class> struct A { int f(Dead); }; int probe() { return A<int>().f({}); }", 7},
    {"a friend that an unused class injects",
     "int f(int); template <class> struct Def { friend int f(int) { return 8; } }; struct Unused : Def<int> {};"
     "int through() { return f(0); }",
     "int through(); int probe() { return through(); }", 8},
    {"an operator that an unused class injects",
     "struct K {}; int operator+(K, K); template <class T> struct Def { friend int operator+(T, T) { return 9; } };"
     "struct Unused : Def<K> {}; int through() { return K() + K(); }",
     "int through(); int probe() { return through(); }", 9},
});

// `body` is the user's text, which is invalid beside the library.
constexpr auto verdict_traps = std::to_array<Trap>({
    {"a second definition", "inline int f(int) { return 1; }", "int f(int) { return 2; }"},
    {"one as a friend", "inline int f(int) { return 1; }", "struct A { friend int f(int) { return 2; } };"},
    {"one of a friend", "struct A { friend int f(int) { return 1; } };", "int f(int) { return 2; }"},
    {"an enumerator", "int f(int);", "enum E { e, f };"},
    {"a second declarator", "int f(int);", "int a, f;"},
    {"a namespace", "int f(int);", "namespace f {}"},
    {"a specialisation that comes too late",
     "template <class> struct A {}; template <class T> struct B { A<T> a; }; struct Unused : B<int> {};",
     "template <> struct A<int> {};"},
});

class Traps : public EachCompiler {
 protected:
  // Each is a program of its own, since their names clash.
  std::string probe(std::string_view library, const std::string& source, std::string_view other = "") {
    use(library, source);
    add_source("main.cpp", R"(extern "C" int probe(), printf(const char*, ...);)" + std::string(other) +
                               R"( int main() { printf("%d", probe()); })");
    return printed();
  }

  void expect(const Trap& trap, std::string_view before, const std::string& source, std::string_view other = "") {
    SCOPED_TRACE(trap.rule);
    const std::string library = std::string(before).append(trap.library) + "\nstruct Idle {};\n";
    EXPECT_EQ(probe(library, source, other), std::to_string(trap.expected));
    EXPECT_TRUE(was_sliced());
    EXPECT_LT(result.units[0].kept_tokens, result.units[0].tokens);
  }

  void expect_each(std::span<const Trap> list) {
    for (const Trap& trap : list) expect(trap, "", "extern \"C\" int probe() { " + std::string(trap.body) + " }\n");
  }
};

TEST_P(Traps, EachRuleHolds) { expect_each(traps); }

TEST_P(Traps, LookupFindsWhatTheCompilerDoes) { expect_each(lookup_traps); }

// Big is dead, but a number converts to it.
constexpr std::string_view operand_library = R"(namespace in {
  enum Kind { one = 1 };
  enum class Tag { a };
  struct Held { int wide[8]; };
  struct Big { Big(long value, int step = 30) : n(value + step) {} explicit Big(Held); long n; Held held; };
  struct Closed { Closed(Held); private: Closed(int); };
  struct Hard { template <class T> Hard(T, typename T::type* = nullptr) {} };
})";

constexpr auto operand_traps = std::to_array<Trap>({
    {"an operator for a dead class loses to a better one", "namespace in { Big operator+(const Big&, int); }",
     "return in::one + 1;", 2},
    {"or makes the choice ambiguous",
     "namespace in { bool operator%(const Big&, Kind); }"
     "template <class T> constexpr bool divides = requires(T t) { 1 % t; };",
     "return divides<in::Kind> ? 1 : 3;", 3},
    {"it is found where nothing else is",
     "namespace in { bool operator<(const Big&, Tag); }"
     "template <class T> constexpr bool orders = requires(T t) { 1 < t; };",
     "return orders<in::Tag> ? 4 : 1;", 4},
    {"a private constructor stays private",
     "namespace in { bool operator<(const Closed&, Tag); }"
     "template <class T> constexpr bool orders = requires(T t) { 1 < t; };",
     "return orders<in::Tag> ? 1 : 5;", 5},
    {"a constructor's condition may be its second parameter",
     "namespace in { bool operator<(const Hard&, Tag); }"
     "template <class T> constexpr bool orders = requires(T t) { 1 < t; };",
     "return orders<in::Tag> ? 1 : 6;", 6},
    {"the constructor that is called has all its parameters",
     "namespace in { inline long operator*(const Big& big, Tag) { return big.n; } }", "return 7 * in::Tag::a;", 37},
    {"so it has for an operator that is defined elsewhere",
     "namespace in { long operator/(const Big&, Tag); }"
     "extern \"C\" long _ZN2indvERKNS_3BigENS_3TagE(const long* big) { return *big; }",
     "return 8 / in::Tag::a;", 38},
    {"the result is the whole class", "namespace in { Big operator-(const Big&, Tag); }",
     "return sizeof(1 - in::Tag::a);", 40},
    {"also under SFINAE",
     "namespace in { Big operator-(const Big&, Tag); }"
     "template <class T> constexpr bool has_n = requires(T t) { (1 - t).n; };",
     "return has_n<in::Tag> ? 9 : 1;", 9},
    {"a result is of its kind",
     "namespace in { enum class Order {}; union Both {}; Order operator-(const Big&, Tag); Both operator/(const Big&, "
     "Tag); }",
     "return __is_enum(decltype(1 - in::Tag::a)) + __is_union(decltype(1 / in::Tag::a));", 2},
    {"and is one type from all namespaces, and no template's",
     "namespace in { Big operator-(const Big&, Tag); } in::Big operator/(const in::Big&, in::Tag);"
     "template <class> constexpr int shape = 12; template <template <class> class X, class T> constexpr int "
     "shape<X<T>> = 1;",
     "return __is_same(decltype(1 - in::Tag::a), decltype(1 / in::Tag::a)) * shape<decltype(1 - in::Tag::a)>;", 12},
    {"and has its own name",
     "namespace in { Big operator-(const Big&, Tag); } template <class> struct Box {};"
     "extern \"C\" int _Z1f3BoxIN2in3BigEE() { return 13; } int f(Box<decltype(1 - in::Tag::a)>);",
     "return f({});", 13},
    {"a consteval constructor keeps its body",
     "namespace in { struct Text { consteval Text(const char* s) : first(*s) {} char first; };"
     "inline int operator<<(Tag, Text text) { return text.first; } }",
     "return in::Tag::a << \"\\16\";", 14},
    {"a member may forbid the temporary",
     "namespace in { struct Fixed { ~Fixed() = delete; }; struct Stuck { Stuck(int); Fixed fixed; };"
     "bool operator<(const Stuck&, Tag); } template <class T> constexpr bool orders = requires(T t) { 1 < t; };",
     "return orders<in::Tag> ? 1 : 15;", 15},
    {"a friend may convert",
     "template <class> struct Pal; namespace in { class Shy { template <class> friend struct ::Pal; Shy(int) {} };"
     "bool operator<(const Shy&, Tag); }"
     "template <class T> struct Pal { static constexpr bool orders() { return requires(T t) { 1 < t; }; } };",
     "return Pal<in::Tag>::orders() ? 16 : 1;", 16},
    {"an alias template stands for its class",
     "template <class T> struct Box { Box(int) {} }; template <class T> using Crate = Box<T>;"
     "template <class T> int f(Crate<T>) { return 10; } template <class T> int f(...) { return 1; }",
     "return f<char>(0);", 10},
    {"constructors are inherited under the name of their class",
     "struct Base { Base(int) {} }; using Parent = Base; struct Dead : Parent { using Parent::Base; };"
     "inline int f(const Dead&) { return 11; } inline int f(...) { return 1; }",
     "return f(0);", 11},
});

TEST_P(Traps, AnOperandConvertsAsInTheWholeText) {
  for (const Trap& trap : operand_traps) {
    expect(trap, operand_library, "extern \"C\" int probe() { " + std::string(trap.body) + " }\n");
  }
}

TEST_P(Traps, WhatActsAtStartUpStays) {
  for (const Trap& trap : start_up_traps) {
    expect(trap, start_up_library, std::string(trap.body) + "extern \"C\" int probe() { return count; }\n");
  }
}

TEST_P(Traps, WhatOtherFilesNeedStays) {
  for (const Trap& trap : linkage_traps) expect(trap, "", "", trap.body);
}

TEST_P(Traps, AnInvalidProgramStaysInvalid) {
  for (const Trap& trap : verdict_traps) {
    SCOPED_TRACE(trap.rule);
    use(trap.library, std::string(trap.body) + "int main() {}\n");
    EXPECT_TRUE(fails_with("error: "));
  }
}

TEST_P(Traps, WhereAnyCodeMayRegisterTheFileIsCompiledWhole) {
  const std::string library = std::string(start_up_library) +
                              "template <class T> int operator+(T, T) { return Entry<3>::get(); } enum Kind {};"
                              "inline int idle(Kind k) { return k + k; }";
  EXPECT_EQ(probe(library, "extern \"C\" int probe() { return count; }\n"), "3");
  EXPECT_THAT(result.units[0].reason, testing::HasSubstr("acts at start-up"));
}

// In each folder `expected` holds what probe() returns.
TEST_P(Traps, ThoseInFilesGiveTheirNumbers) {
  int count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::path(FATWOOD_TESTS) / "engine/traps")) {
    if (!entry.is_directory()) continue;
    SCOPED_TRACE(entry.path().native());
    const std::string expected = read_file(entry.path() / "expected");
    EXPECT_EQ(probe(read_file(entry.path() / "lib.h"), read_file(entry.path() / "use.cpp")), trim(expected));
    EXPECT_EQ(mode(), "sliced") << result.units[0].reason << result.units[0].sliced_output;
    ++count;
  }
  EXPECT_GE(count, 24);
}

INSTANTIATE_TEST_SUITE_P(Compilers, Traps, both_compilers());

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

TEST_F(Widening, IsNotNeededForAFunctionThatAClassDefinesAsItsFriend) {
  write("lib/lib.h", "int code(unsigned);\nclass Fault { friend int code(unsigned n) { return n + 1; } };\n");
  add_source("a.cpp", "#include <lib.h>\nint main() { return code(2); }\n");
  EXPECT_EQ(answer(), 3);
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
