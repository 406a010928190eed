"""Definitions in a library's header that only another file uses."""

from generator.program import Program, inside

# What both files declare, what the first defines, and how the other reads it.
DEFINITIONS = [
    ("extern const int $x;", "const int $x = $value;", "$x"),
    ("extern const int $x;", "constexpr int $x = $value;", "$x"),
    ("extern const int $x[2];", "const int $x[2] = {1, $value};", "$x[1]"),
    ("extern const char* const $x;", 'const char* const $x = "$value";', "$x[0]"),
    ('extern "C" const int $x;', "const int $x = $value;", "$x"),
    ("extern int $x;", "extern int $x($value);", "$x"),
    ("extern const int& $x;", "static int $y = $value; constexpr const int& $x = $y;", "$x"),
    ("struct $A { static const int x; };", "const int $A::x = $value;", "$A::x"),
    ("struct $A { int n; static const $A one; };", "constexpr $A $A::one{$value};", "$A::one.n"),
    ("template <class T> struct $A { static const int x; };", "template <> const int $A<int>::x = $value;",
     "$A<int>::x"),
    ("template <class T> struct $A { int f() { return 1; } }; template <> int $A<int>::f();",
     "template <> int $A<int>::f() { return $value; }", "$A<int>().f()"),
    ("template <class T> int $f();", "template <class T> int $f() { return $value; } template int $f<int>();",
     "$f<int>()"),
    ("struct $Dead {}; template <class T> struct $A { int f($Dead); int f(int); };",
     "template <class T> int $A<T>::f($Dead) { return $value; } template struct $A<int>;", "$A<int>().f($Dead())"),
    ("template <class T> struct $A { struct B { int f(); }; };",
     "template <class T> int $A<T>::B::f() { return $value; } template struct $A<int>;", "$A<int>::B().f()"),
    ("template <class T> struct $A { static int x; };",
     "template <class T> int $A<T>::x = $value; template struct $A<int>;", "$A<int>::x"),
    ("template <class T> struct $A { $A(int); int n; };",
     "template <class T> $A<T>::$A(int) : n($value) {} template $A<int>::$A(int);", "$A<int>(0).n"),
    ("struct $A { virtual int f(); virtual int g() { return $value; } };", "int $A::f() { return 1; }",
     "[] { static $A a; $A* volatile p = &a; return p->g(); }()"),
    ("struct $A { int f(int = g<1, 2>()); template <int, int> static int g() { return 0; } };",
     "int $A::f(int) { return $value; }", "$A().f()"),
]  # fmt: skip
# What the library has, and how the user gets at a definition that nothing names.
INJECTIONS = [
    ("int $f(int); template <class T> struct $D { friend int $f(int) { return $value; } }; struct $U : $D<int> {};",
     "$f(1)"),
    ("struct $K { friend int $f($K); }; template <int N> struct $D { friend int $f($K) { return N; } };"
     "using $A = $D<$value>; inline void $idle() { $A a; }", "$f($K())"),
    ("struct $K {}; int operator+($K, $K);"
     "template <class T> struct $D { friend int operator+(T, T) { return $value; } };"
     "struct $U : $D<$K> {};", "$K() + $K()"),
    ("int $f(); struct $U { friend int $f() { return $value; } };", "$f()"),
    ("inline int $f() { extern const int $x[1]; return $x[0]; } extern const int $x[1] = {$value};", "$f()"),
]  # fmt: skip


def add_definition(program: Program) -> None:
    if program.one_in(4):
        text, use = program.fill(*program.pick(INJECTIONS))
        program.library.append(text)
        program.ask(use)
        return
    declaration, definition, use = program.fill(*program.pick(DEFINITIONS))
    space, reader = program.name("n") if program.one_in(2) else "", program.name("read")
    program.library.append(inside(space, declaration + definition))
    program.other.append(inside(space, f'{declaration} extern "C" int {reader}() {{ return {use}; }}'))
    program.user.append(f'extern "C" int {reader}();')
    program.ask(f"{reader}()")
