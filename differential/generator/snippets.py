"""Scopes that are easy to misread, code that sees how it was written, and the user's mistakes."""

from generator.program import Program

# Each must read the inner `$x`, an array of one number, and not the outer.
SCOPES = [
    "int s = 0; for (int $x : $x) s += $x; return s;",
    "int s = 0; for (const auto& $x : $x) { s += $x; } return s;",
    "int $x[sizeof($x)]; return sizeof $x;",
    "{ int $x = 0; } return $x[0];",
    "if (int $x = 0) {} return $x[0];",
    "return [$x = $x[0]] { return $x; }();",
    "return [](char (&$x)[sizeof($x)]) { return sizeof $x; }(*new char[1][sizeof($x)]);",
    "enum { $x = sizeof($x) }; return $x;",
    "struct L { int $x = 0; }; return $x[0];",
    "for (int $x = 0; $x < 1; ++$x) {} return $x[0];",
    "$Sink s; s * $x = 0; return s.n;",
    "try { return $x[0]; } catch (int $x) { return $x; }",
]
SCOPE_FRAME = """inline constexpr char $x[3] = {1};
namespace $n {
inline constexpr int $x[1] = {$value};
struct $Sink { int n = 0; template <class T> int& operator*(T& t) { n = t[0]; static int rest; return rest; } };
inline int $f() { BODY }
}"""

NAME = 'printf("%s\\n", __PRETTY_FUNCTION__)'
BOX = "template <class T, class U = int> struct $Box {}; struct $Item {};"
SELF_KNOWLEDGE = [
    (f"{BOX} inline void $idle($Box<$Item, int>*) {{}}", f"template <class T> int $f() {{ return {NAME}; }}",
     "$f<$Box<$Item>>()"),
    (f"{BOX} inline void $idle($Box<$Item>*) {{}}", f"int $f($Box<$Item>) {{ return {NAME}; }}", "$f({})"),
    (f"{BOX} template <class T> struct $H {{ $Box<T, int>* p; }}; struct $Idle : $H<$Item> {{}};"
     f"inline int $f($Box<$Item>) {{ return {NAME}; }}", "", "$f({})"),
    (f"{BOX} template <class Other> void $idle($Box<Other>) {{}}",
     f"template <class T> $Box<T> $f(T) {{ {NAME}; return {{}}; }}", "sizeof($f(0), 0) + ($f(0), 0)"),
    (f"{BOX} using $Idle = $Box<$Item, int>;"
     f"template <class T> constexpr int $f() {{ return sizeof __PRETTY_FUNCTION__; }}",
     "", "$f<$Box<$Item>>()"),
    (f"template <class T> int $f(T) {{ return {NAME}; }} inline int $g() {{ return    $f([] {{}}); }}", "", "$g()"),
    ("\n#define $ALIGN 1\n", "\n#pragma pack(push, $ALIGN)\nstruct $S { char c; int i; };\n#pragma pack(pop)\n",
     "sizeof($S)"),
    ("\n#define $ALIGN 2\n#pragma pack(push, $ALIGN)\nstruct $S { char c; int i; };\n#pragma pack(pop)\n", "",
     "sizeof($S)"),
    ("inline int $idle() { return __COUNTER__ + __COUNTER__; }", "", "__COUNTER__"),
    ("inline int $x = 1;\n#define $x ($x + $value)\ninline int $f() { return $x; }", "", "$f() + $x"),
    ("\n#define $ID(x) x\ninline int $line(int n = __builtin_LINE()) { return n; }", "", "$ID(\n$line()\n)"),
]  # fmt: skip

# A library, and text of the user's that is invalid beside it.
MISTAKES = [
    ("inline int $f(int) { return 1; }", "int $f(int) { return 2; }"),
    ("inline int $f(int) { return 1; }", "struct $A { friend int $f(int) { return 2; } };"),
    ("struct $A { friend int $f(int) { return 1; } };", "int $f(int) { return 2; }"),
    ("template <class T> int $f(T) { return 1; }", "template <class T> int $f(T) { return 2; }"),
    ("struct $A { int f(); }; inline int $A::f() { return 1; }", "int $A::f() { return 2; }"),
    ("struct $Dead {}; int $f($Dead&);", "enum $E { $a, $f };"),
    ("int $f(int);", "int $a, $f;"),
    ("int $f(int);", "namespace $f {}"),
    ("extern int $x;", "typedef struct { int n; } $x;"),
    ("template <class> struct $A {}; struct $Idle : $A<int> {};", "template <> struct $A<int> {};"),
    ("template <class> struct $A {}; template <class T> struct $B { $A<T> a; }; inline $B<int> $idle() { return {}; }",
     "template <> struct $A<int> {};"),
]  # fmt: skip


def add_scope_puzzle(program: Program) -> None:
    text, use = program.fill(SCOPE_FRAME.replace("BODY", program.pick(SCOPES)), "$n::$f() + ::$x[0]")
    program.library.append(text)
    program.ask(use)


def add_self_knowledge(program: Program) -> None:
    library, user, use = program.fill(*program.pick(SELF_KNOWLEDGE))
    program.library.append(library)
    program.user.append(user)
    program.ask(use)


def add_mistake(program: Program) -> None:
    library, user = program.fill(*program.pick(MISTAKES))
    program.library.append(library)
    program.user.append(user)
