"""A class with a function `go`, and a random chain of declarations through which code gets to call it.

Each link is a declaration and a way to use it. In `$T` it gets a type whose static function `go` leads to the end of
the chain, and in `$E` an expression that calls it.
"""

from generator.program import Program, inside

Link = tuple[str, str]

TYPE_TO_TYPE: list[Link] = [
    ("using $A = $T;", "$N::$A"),
    ("typedef $T $A;", "$N::$A"),
    ("typedef $T *$P, $A;", "$N::$A"),
    ("template <class> using $A = $T;", "$N::$A<int>"),
    ("struct $A : $T {};", "$N::$A"),
    ("template <class B> struct $A : B {};", "$N::$A<$T >"),
    ("struct $A { using type = $T; };", "$N::$A::type"),
    ("struct $A { struct Inner : $T {}; }; struct $B : $A {};", "$N::$B::Inner"),
    ("struct $A { $T field; };", "decltype($N::$A::field)"),
    ("$T $make();", "decltype($N::$make())"),
    ("auto $make() -> $T;", "decltype($N::$make())"),
    ("extern $T $object;", "decltype($N::$object)"),
    ("template <class U = $T > struct $A { using type = U; };", "$N::$A<>::type"),
    ("template <class> struct $A; template <> struct $A<char> { using type = $T; };", "$N::$A<char>::type"),
    ("template <class> struct $A; template <class U> struct $A<U*> { using type = $T; };", "$N::$A<int*>::type"),
    ("namespace $inner { using $A = $T; } using $inner::$A;", "$N::$A"),
    ("namespace $inner { using $A = $T; } namespace $short = $inner;", "$N::$short::$A"),
]
TYPE_TO_CALL: list[Link] = [
    ("", "$T::go()"),
    ("template <class U> int $call() { return U::go(); }", "$N::$call<$T >()"),
    ("template <class U> int $call(U u) { return u.go(); }", "$N::$call($T())"),
    ("template <class U> struct $A { int operator%(int) { return U::go(); } };", "($N::$A<$T >() % 1)"),
    ("template <class U> struct $A { int n = U::go(); };", "$N::$A<$T >().n"),
    ("template <class U> struct $A { $A() : n(U::go()) {} int n; };", "$N::$A<$T >().n"),
    ("template <class U> struct $A { operator int() const { return U::go(); } };", "int($N::$A<$T >())"),
    ("template <class U> struct $A { virtual int run() { return U::go(); } };", "$N::$A<$T >().run()"),
    ("template <class U> struct $A { int run(); }; template <class U> int $A<U>::run() { return U::go(); }",
     "$N::$A<$T >().run()"),
    ("template <class U> struct $A { friend int $f($A) { return U::go(); } };", "$f($N::$A<$T >())"),
    ("struct $Tag {}; template <class U> int operator*($Tag, U u) { return u.go(); }", "($N::$Tag() * $T())"),
    ("template <class U> struct $A { U u; }; template <class H> int $f(H h) { return h.u.go(); }",
     "$f($N::$A<$T >())"),
    ("inline auto $lambda = [](auto u) { return u.go(); };", "$N::$lambda($T())"),
    ("template <class U> int $call(int n = U::go()) { return n; }", "$N::$call<$T >()"),
    ("template <class U> constexpr auto $pointer = &U::go;", "$N::$pointer<$T >()"),
]  # fmt: skip
CALL_TO_CALL: list[Link] = [
    ("inline int $f() { return $E; }", "$N::$f()"),
    ("static inline int $f() { return $E; }", "$N::$f()"),
    ("inline auto $f() { return $E; }", "$N::$f()"),
    ("template <class U> int $f(U u) { return u + $E; }", "$N::$f(0)"),
    ("inline int $f(int n = $E) { return n; }", "$N::$f()"),
    ("struct $A { int n = $E; };", "$N::$A().n"),
    ("struct $A { $A(int m = $E) : n(m) {} int n; };", "$N::$A().n"),
    ("struct $A { int run() { return $E; } };", "$N::$A().run()"),
    ("struct $A { template <class U> int operator()(U) { return $E; } };", "$N::$A()(0)"),
    ("template <class U> struct $A { static int run() { return $E; } };", "$N::$A<int>::run()"),
    ("struct $A {}; template <class U> int operator-($A, U) { return $E; }", "($N::$A() - 0)"),
    ("struct $A {}; template <class U> int $f($A, U) { return $E; }", "$f($N::$A(), 0)"),
    ("inline auto $lambda = [](auto) { return $E; };", "$N::$lambda(0)"),
]
NEVER_CALLED = [
    "",
    "inline int $idle() { return $E; }",
    "struct $Idle { int run() { return $E; } };",
    "struct $Idle { int n = $E; };",
    "struct $Dead { explicit $Dead(); }; inline int operator+($Dead&, int) { return $E; }",
    "template <class> int $idle() { return $E; } inline auto $address() { return &$idle<int>; }",
    "template <class> struct $Idle { int run() { return $E; } }; template struct $Idle<int>;",
    "struct $Dead {}; template <class> struct $Idle { int run($Dead&) { return $E; } }; template struct $Idle<int>;",
]
NEVER_USED = ["struct $Idle : $T {};", "static_assert(sizeof($T) > 0);", "struct $Idle { $T field; };"]

GO = "static int go() { return 1; }"
FORCE = "template <const int*> struct Force {};"
EFFECTS = [
    "template <class T> struct $L { static inline int id = $count += $value; static int go() { return id > 0; } };",
    "template <class T> struct $L { static int id; static int go() { return id > 0; } };"
    "template <class T> int $L<T>::id = $count += $value;",
    "template <class T> struct $L { static inline int a = 0, b = $count += $value;"
    "static int go() { return b > 0; } };",
    "template <class T> int $id = $count += $value;"
    "template <class T> struct $L { static int go() { return $id<T> > 0; } };",
    "struct $R { $R(int n) { $count += n; } }; template <class T> struct $L { static $R r;"
    "static int go() { return !&r; } };"
    "template <class T> $R $L<T>::r($value);",
    f"template <class T> struct $L {{ static inline const int id = $count += $value;"
    f"{FORCE} using F = Force<&id>; {GO} }};",
    f"template <class T> struct $L {{ static inline const int id = $count += $value;"
    f"{FORCE} void f(Force<&id>); {GO} }};",
    f"template <class T> struct $L {{ __attribute__((used)) static inline int id = $count += $value; {GO} }};",
    f"template <class T> struct $L {{"
    f"__attribute__((used, constructor)) static void init() {{ $count += $value; }} {GO} }};",
]  # fmt: skip
PLAIN_EFFECTS = [
    "template <class T> struct $A { static $R r; }; template <> inline $R $A<int>::r($value);",
    "template <class T> $R $v{0}; template <> inline $R $v<int>{$value};",
    "static const $R& $r = $value;",
    "typedef const $R& $Ref; static $Ref $r = $value;",
    "struct $A { const $R& r; }; static $A $a{$value};",
    "static $R $r([](auto n) { return n; }($value));",
    "constexpr int $n = $value; static $R $r($n);",
    "struct $A { static inline int a = 0, b = $count += $value; };",
    "struct $A { static inline struct B { B() { $count += $value; } } b; };",
    "namespace { int $a = 0, $b = ($count += $value); }",
    "[[gnu::constructor]] static void $start() { $count += $value; }",
]

LAUNCHES = [
    "template <class T> __global__ void $k(int* p) { *p += $value + sizeof(T); }"
    "template <class T> struct $L { static int go() { $k<T><<<1, 1>>>(cell()); return drain(); } };",
    "static __global__ void $k(int* p) { *p += $value; }"
    "template <class T> struct $L { static int go() { $k<<<1, 1>>>(cell()); return drain(); } };",
    "template <class T> __global__ void $k(int* p) { *p += $value; }"
    "template <class T> struct $L { static int go(); static int run(void (*k)(int*) = $k<T>) {"
    "k<<<1, 1>>>(cell()); return drain(); } }; template <class T> int $L<T>::go() { return run(); }",
    "namespace $in { struct $View { int* p; }; static __global__ void $k($View v) { *v.p += $value; } }"
    "template <class T> __global__ void $k(T) {}"
    "template <class T> struct $L { static int go() { $k<<<1, 1>>>($in::$View{cell()}); return drain(); } };",
    "template <class T> __device__ int $table[2] = {$value};"
    "template <class T> struct $L { static int go() { return fetch($table<T>); } };",
    "constexpr __device__ int $table[2] = {$value};"
    "template <class T> struct $L { static int go() { return fetch($table); } };",
    "static __constant__ int $table[2] = {$value};"
    "template <class T> struct $L { static int go() { return fetch($table); } };",
    "template <class T> struct $Op { __device__ int operator()() const { return $value; } };"
    "template <class F> __global__ void $k(int* p, F f) { *p += f(); }"
    "template <class T> struct $L { static int go() { $k<<<1, 1>>>(cell(), $Op<T>()); return drain(); } };",
]


class Chain:
    """It begins in the library, and may go on in the user's text."""

    def __init__(self, program: Program, leaf: str, **given: str) -> None:
        self.program = program
        self.text = program.user if program.one_in(6) else program.library
        self.type = self.add((leaf, "$N::$L<int>"), **given)
        for _ in range(program.random.randrange(3)):
            self.type = self.add(program.pick(TYPE_TO_TYPE), T=self.type)

    def add(self, link: Link, **given: str) -> str:
        program = self.program
        space = program.name("n") if program.one_in(2) else ""
        declaration, use = program.fill(*link, N=space and "::" + space, **given)
        self.text.append(inside(space, declaration))
        if program.one_in(5):
            self.text = program.user
        return use

    def call(self) -> str:
        program = self.program
        expression = self.add(program.pick(TYPE_TO_CALL), T=self.type)
        for _ in range(program.random.randrange(3)):
            expression = self.add(program.pick(CALL_TO_CALL), E=expression)
        return expression


def add_value(program: Program) -> None:
    program.ask(Chain(program, "template <class T> struct $L { static int go() { return $value; } };").call())


def add_launch(program: Program) -> None:
    program.ask(Chain(program, program.pick(LAUNCHES)).call())


def add_effect(program: Program) -> None:
    count = program.name("count")
    program.library.append(f"inline int {count} = 0;")
    if program.one_in(4):
        registrar = "struct $R { $R(int n) { $count += n; } };"
        program.library += program.fill(registrar + program.pick(PLAIN_EFFECTS), count=count)
    else:
        chain = Chain(program, program.pick(EFFECTS), count="::" + count)
        if program.one_in(4):
            chain.add((program.pick(NEVER_USED), ""), T=chain.type)
        else:
            chain.add((program.pick(NEVER_CALLED), ""), E=chain.call())
    program.ask(count)
