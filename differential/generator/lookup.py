"""Classes, conversions, overloads and specialisations in nested scopes, and questions that ask first if they may."""

from generator.program import Program, inside

PARAMETERS = ["{}", "const {}&", "const {}&", "{}&", "{}&&", "const {}*"]
CONVERSIONS = [
    "template <class T> operator T() const { return {}; }",
    "template <class T> operator T&() const { static char bytes[256]; return *reinterpret_cast<T*>(bytes); }",
    "template <class T> operator T*() const { return nullptr; }",
]
# For a default argument before it, which nvcc does not accept.
LATE_TEMPLATE = "template <int, int> static int $late() { return 1; }"
CALLS = [
    "$f(x)",
    "$f(x, y)",
    "$f(&x)",
    "$f(decltype(x)())",
    "$f<int>(x)",
    "$top::$f(x)",
    "$top::$f({x})",
    "($top::$f)(x)",
    "x.$m(y)",
    "x.$m(&y)",
    "x.$m({y})",
    "(x.$m)(y)",
    "(x.$m)({y})",
    "x.$s(y)",
    "$arity(x.$s)",
    "$arity(&decltype(x)::$s)",
    "x.$v()",
    "static_cast<int>(x + y)",
    "static_cast<int>(x[y])",
    "$inside(x)",
    "int(sizeof x)",
    "$top::$Trait<decltype(x)>::$get()",
    "$top::$flag<decltype(x)>",
]


class Overloads:
    def __init__(self, program: Program) -> None:
        self.program = program
        stems = ["top", "f", "m", "s", "v", "Box", "Trait", "get", "flag", "inside", "arity", "Never", "Anything"]
        self.words = {stem: program.name(stem) for stem in stems}
        top = self.words["top"]
        self.spaces = [top, f"{top}::a", f"{top}::a::b", f"{top}::c", f"{top}::c::v"]
        self.classes: list[tuple[str, str]] = []
        self.signatures: set[str] = set()
        self.converts_to_anything = program.one_in(8)

    def fill(self, text: str) -> str:
        return self.program.fill(text, **self.words)[0]

    def add(self, space: str, text: str) -> None:
        self.program.library.append(inside(space, self.fill(text)))

    def type(self) -> str:
        program = self.program
        if not self.classes or program.one_in(6):
            return program.pick(["int", "char"])
        name = program.pick(self.classes)[0]
        return f"::$top::$Box<{name} >" if program.one_in(6) else name

    def parameter(self) -> str:
        return self.program.pick(PARAMETERS).format(self.type())

    def function(self, scope: str, name: str, parameters: str, lead: str = "") -> str:
        """Empty if the scope has that function already."""
        if scope + name + parameters in self.signatures:
            return ""
        self.signatures.add(scope + name + parameters)
        head = "template <class T>" if "T>" in parameters or " T&" in parameters else ""
        body = "= delete;" if not lead and self.program.one_in(10) else f"{{ return {self.program.number()}; }}"
        return f"{head} {lead} inline int {name}({parameters}) {body}"

    def add_class(self) -> None:
        program = self.program
        name, space = program.name("C"), program.pick(self.spaces)
        base = program.pick(self.classes)[0] if self.classes and program.one_in(4) else ""
        members = [f"{name}() {{}} char $pad[{program.random.randint(1, 9)}] = {{}};"]
        optional = [
            (2, f"{program.pick(['explicit', '', ''])} {name}({self.parameter()}) {{}}"),
            (12, f"template <class T> {name}(T*, int = 0) {{}}"),
            (12, "" if program.cuda else f"{name}(long, int = $late<1, 2>()) {{}} {LATE_TEMPLATE}"),
            (4, f"operator {self.type()}() const {{ return {{}}; }}"),
            (5, f"virtual int $v() {{ return {program.number()}; }}"),
        ]
        members += [text for odds, text in optional if program.one_in(odds)]
        if self.converts_to_anything and program.one_in(3):
            members.append(program.pick(CONVERSIONS))
        if base and program.one_in(3):
            members.append(f"using {base}::{base.rpartition(':')[2]};")
        for _ in range(program.random.randrange(4)):
            member = program.pick(["$m", "$m", "$s", "operator+", "operator[]"])
            members.append(self.function(name, member, self.parameter(), "static" if member == "$s" else ""))
        if program.one_in(5):
            members.append(self.function(name, "$f", f"const {name}&, int = 0", "friend"))
        self.add(space, f"struct {name} {base and ': ' + base} {{ {' '.join(members)} }};")
        self.classes.append((f"::{space}::{name}", space))

    def add_overload(self) -> None:
        program = self.program
        space = program.pick(self.classes)[1] if program.one_in(2) else program.pick(self.spaces)
        if program.one_in(4):
            operands = f"const {program.pick(self.classes)[0]}&, {self.parameter()}"
            self.add(space, self.function(space, "operator+", operands))
            return
        forms = [self.parameter() for _ in range(3)]
        forms += [f"{self.parameter()}, {self.parameter()}", f"{self.parameter()}, long = 0"]
        forms += ["const ::$top::$Box<T>&", "const T&", "::$top::$Anything"]
        self.add(space, self.function(space, "$f", program.pick(forms)))

    def add_specialisation(self) -> None:
        program = self.program
        argument = self.type()
        if argument in self.signatures:
            return
        self.signatures.add(argument)
        if program.one_in(2):
            alias = program.name("A")
            self.add(self.spaces[0], f"using {alias} = {argument};")
            argument = alias
        forms = [
            f"template <> struct $Trait<{argument} > {{ static int $get() {{ return $value; }} }};",
            f"template <> inline int $Trait<{argument} >::$get() {{ return $value; }}",
            f"template <> inline constexpr int $flag<{argument} > = $value;",
        ]
        self.add(self.spaces[0], program.pick(forms))

    def run(self) -> None:
        program = self.program
        self.add(
            self.spaces[0],
            f"""namespace a::b {{}} namespace c {{ inline namespace v {{}} }}
            template <class T> struct $Box {{ $Box() {{}} {program.pick(["explicit", ""])} $Box(int) {{}} }};
            template <class T> struct $Trait {{ static int $get() {{ return 0; }} }};
            template <class T> inline constexpr int $flag = 0;
            struct $Anything {{ template <class T> $Anything(const T&) {{}} }};
            int $f(struct $Never&, int, int);""",
        )
        if program.cuda:
            # nvcc counts the arguments for a function without overloads even in a requirement.
            self.add(self.spaces[0], "int $f(struct $Never&, int, long);")
        self.add("", "template <class R, class... P> int $arity(R (*)(P...)) { return 10 + sizeof...(P); }")
        self.add_class()
        for _ in range(program.random.randint(6, 24)):
            program.pick([self.add_class, self.add_overload, self.add_overload, self.add_specialisation])()
            if program.one_in(20):
                self.add(program.pick(self.spaces), f"using namespace ::{program.pick(self.spaces)};")
        space = program.pick(self.spaces)
        self.add(
            space,
            "template <class T> int $inside(T t) { if constexpr (requires { $f(t); }) return $f(t); else return -2; }",
        )
        self.add("", f"using {space}::$inside;")
        # The questions name few types, so that the rest can be cut.
        types = [self.type(), self.type()]
        for _ in range(3):
            call = program.pick(CALLS)
            asker = f"[](auto x, auto y) {{ if constexpr (requires {{ {call}; }}) return {call}; else return -1; }}"
            program.ask(self.fill(f"{asker}({program.pick(types)}(), {program.pick(types)}())"))


def add_overloads(program: Program) -> None:
    Overloads(program).run()
