#include "build/random_library.h"

#include <fmt/format.h>

namespace fatwood {

RandomLibrary::RandomLibrary(int number, bool converts_to_anything, std::mt19937& random)
    : random_(random), suffix_(std::to_string(number)), converts_to_anything_(converts_to_anything) {
  const std::string top = "n" + suffix_;
  spaces_ = {top, top + "::a", top + "::a::b", top + "::c", top + "::c::v"};
  header = fmt::format(R"(namespace n{0} {{ namespace a::b {{}} namespace c {{ inline namespace v {{}} }}
    template <class T> struct Box{0} {{ Box{0}() {{}} {1} Box{0}(int) {{}} }};
    template <class T> struct Trait{0} {{ static int get{0}() {{ return 0; }} }};
    void f{0}(struct Never{0}&); }}
)",
                       suffix_, one_in(2) ? "explicit" : "");
  add_class();
  for (int count = 0; count < 24; ++count) {
    one_in(4) ? add_class() : one_in(5) ? add_specialisation() : add_overload();
    if (one_in(20)) add_to(pick(spaces_), fmt::format("using namespace ::{};", pick(spaces_)));
  }
  const std::string& space = pick(spaces_);
  add_to(space, fmt::format("template <class T> int inside{0}(T t) {{ if constexpr (requires {{ f{0}(t); }}) "
                            "return f{0}(t); else return -2; }}",
                            suffix_));
  add_to("", fmt::format("using {}::inside{};", space, suffix_));
  // The questions name few types, so that the rest can be cut.
  for (int count = 0; count < 2; ++count) asked_types_.push_back(type());
  for (int count = 0; count < 3; ++count) add_question();
}

void RandomLibrary::add_to(const std::string& space, const std::string& text) {
  header += space.empty() ? text + '\n' : fmt::format("namespace {} {{ {} }}\n", space, text);
}

std::string RandomLibrary::type() {
  if (classes_.empty() || one_in(6)) return one_in(2) ? "int" : "char";
  const std::string& name = pick(classes_).name;
  return one_in(6) ? fmt::format("::n{0}::Box{0}<{1} >", suffix_, name) : name;
}

std::string RandomLibrary::parameter() {
  const std::vector<std::string> forms{"{}", "const {}&", "const {}&", "{}&", "{}&&", "const {}*"};
  return fmt::format(fmt::runtime(pick(forms)), type());
}

// Empty if the scope has that function already. Each other one gives an answer of its own.
std::string RandomLibrary::function(const std::string& scope, const std::string& name, const std::string& parameters) {
  if (!signatures_.insert(scope + name + parameters).second) return "";
  const std::string head = parameters.find('T') == std::string::npos ? "" : "template <class T>";
  const std::string body = one_in(10) ? "= delete;" : fmt::format("{{ return {}; }}", ++answers_);
  return fmt::format("{} {} inline int {}({}) {}", head, scope == "friend" ? "friend" : "", name, parameters, body);
}

void RandomLibrary::add_class() {
  const std::string name = fmt::format("C{}_{}", classes_.size(), suffix_);
  const std::string space = pick(spaces_);
  const std::string base = !classes_.empty() && one_in(4) ? pick(classes_).name : "";
  std::string members = fmt::format("{}() {{}} char pad{}[{}] = {{}};", name, answers_, 1 + random_() % 9);
  if (one_in(2)) members += fmt::format("{} {}({}) {{}}", one_in(3) ? "explicit" : "", name, parameter());
  if (one_in(12)) members += fmt::format("template <class T> {}(T*, int = 0) {{}}", name);
  if (one_in(4)) members += fmt::format("operator {}() const {{ return {{}}; }}", type());
  if (converts_to_anything_ && one_in(4)) members += "template <class T> operator T() const { return {}; }";
  if (!base.empty() && one_in(3)) members += fmt::format("using {}::{};", base, base.substr(base.rfind(':') + 1));
  for (auto count = random_() % 3; count > 0; --count) members += function(name, "m" + suffix_, parameter());
  if (one_in(5)) members += function(name, "operator+", parameter());
  if (one_in(5)) members += function("friend", "f" + suffix_, fmt::format("const {}&, ...", name));
  if (one_in(5)) members += fmt::format("virtual int v{}() {{ return {}; }}", suffix_, ++answers_);
  add_to(space, fmt::format("struct {} {} {{ {} }};", name, base.empty() ? "" : ": " + base, members));
  classes_.push_back({fmt::format("::{}::{}", space, name), space});
}

void RandomLibrary::add_overload() {
  const std::string space = one_in(2) ? pick(classes_).space : pick(spaces_);
  if (one_in(4)) {
    return add_to(space, function(space, "operator+", fmt::format("const {}&, {}", pick(classes_).name, parameter())));
  }
  const std::vector<std::string> forms{parameter(),
                                       parameter(),
                                       parameter(),
                                       parameter() + ", " + parameter(),
                                       parameter() + ", long = 0",
                                       fmt::format("const ::n{0}::Box{0}<T>&", suffix_),
                                       one_in(3) ? "const T&" : "..."};
  add_to(space, function(space, "f" + suffix_, pick(forms)));
}

void RandomLibrary::add_specialisation() {
  std::string argument = type();
  if (!signatures_.insert("Trait" + argument).second) return;
  if (one_in(2)) {
    const std::string alias = fmt::format("A{}_{}", ++answers_, suffix_);
    add_to(spaces_[0], fmt::format("using {} = {};", alias, argument));
    argument = alias;
  }
  add_to(spaces_[0], fmt::format("template <> struct Trait{0}<{1} > {{ static int get{0}() {{ return {2}; }} }};",
                                 suffix_, argument, ++answers_));
}

void RandomLibrary::add_question() {
  const std::vector<std::string> expressions{"f{0}(x)",
                                             "f{0}(x, y)",
                                             "f{0}(&x)",
                                             "f{0}(decltype(x)())",
                                             "n{0}::f{0}(x)",
                                             "n{0}::f{0}({{x}})",
                                             "x.m{0}(y)",
                                             "x.m{0}(&y)",
                                             "x.v{0}()",
                                             "static_cast<int>(x + y)",
                                             "inside{0}(x)",
                                             "int(sizeof x)",
                                             "n{0}::Trait{0}<decltype(x)>::get{0}()"};
  const std::string expression = fmt::format(fmt::runtime(pick(expressions)), suffix_);
  questions += fmt::format(
      "printf(\"{0} {1}: %d\\n\", [](auto x, auto y) {{ if constexpr (requires {{ {1}; }}) return {1}; else return -1; "
      "}}({2}(), {3}()));\n",
      suffix_, expression, pick(asked_types_), pick(asked_types_));
}

}  // namespace fatwood
