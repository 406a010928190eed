#include <fmt/format.h>

#include "base/text.h"
#include "sliced.h"

namespace fatwood::slicer {
namespace {

constexpr std::string_view kernel_library = R"(
template <class T> struct Traits { static constexpr int size = 0; };
template <class T> __attribute__((device)) int visit(T item) { return customise(item) + Traits<T>::size; }
struct Pair { int first; };
template <class T> int host_only(T) { return 0; }
)";

Digest reach_of(const std::string& user, std::string_view symbol, bool positions = false) {
  Sliced sliced(kernel_library, user, {.cuda = true});
  Kernels kernels = sliced->kernels(1, positions);
  const auto definitions = kernels.text().definitions;
  return kernels.digest(
      std::ranges::find_if(definitions, [](const auto& one) { return one.name.ends_with('k'); }) - definitions.begin(),
      symbol);
}

// `@` stands for what is edited, `D` for __device__ and `G` for __global__.
struct KernelEdit {
  std::string text;
  std::string before;
  std::string after;
  std::string symbol = "_Z1kPi";

  [[nodiscard]] bool is_reached(bool positions = false) const {
    const auto with = [&](const std::string& piece) {
      const std::string devices = replace_all(replace_all(text, "@", piece), "D ", "__attribute__((device)) ");
      return reach_of(replace_all(devices, "G ", "__attribute__((global)) "), symbol, positions);
    };
    return with(before) != with(after);
  }
};

TEST(KernelReach, HasAllThatCanShapeAKernel) {
  const std::string k = "G void k(int* p) ";
  const std::string generic = "template <class T> G void k(T t) ";
  for (const KernelEdit& edit : std::vector<KernelEdit>{
           {k + "{ *p = @; }", "1", "2"},
           {k + "{\n#pragma unroll @\nfor (;;) {} }", "1", "2"},
           {"D int g() { return @; } D int f() { return g(); }" + k + "{ *p = f(); }", "1", "2"},
           {"D int f();" + k + "{ *p = f(); } D int f() { return @; }", "1", "2"},
           {"D int f(long) { return 0; } @" + k + "{ *p = f(1); }", "", "D int f(int) { return 1; }"},
           {"D int f(int = @);" + k + "{ *p = f(); }", "1", "2"},
           {"const int a = 0, n = @;" + k + "{ *p = n; }", "1", "2"},
           {"enum Colour { red = @ };" + k + "{ *p = red; }", "1", "2"},
           {"typedef @ Number;" + k + "{ *p = Number(1.5); }", "int", "float"},
           {"constexpr int f() { return @; }" + k + "{ constexpr int n = f(); }", "1", "2"},
           {"auto f() { return @; }" + k + "{ *p = sizeof f(); }", "1", "2L"},
           {"@ f();" + k + "{ *p = sizeof f(); }", "int", "long"},
           {"namespace a { const int n = 1; } namespace b { const int n = 2; } using namespace @;" + k + "{ *p = n; }",
            "a", "b"},
           {"namespace a { const int n = 1; } namespace b { const int n = 2; } namespace c = @;" + k + "{ *p = c::n; }",
            "a", "b"},
           {"const int n = 1; namespace @ { const int n = 2; } namespace a { " + k + "{ *p = n; } } using a::k;", "a",
            "b"},
           {"struct A { D A(); D ~A(); }; D A::~A() { @ }" + k + "{ A a; }", "", "trap();"},
           {"struct A { int x; }; D int operator+(A, A) { return @; }" + k + "{ *p = A() + A(); }", "1", "2"},
           {"D int f(); int f() { return @; }" + k + "{ *p = f(); }", "1", "2"},
           {"struct A { friend D int f(A); }; int f(A) { return @; }" + k + "{ *p = f(A()); }", "1", "2"},
           {"struct A; D int f(A); struct A { friend int f(A) { return @; } };" + k + "{ *p = f(A()); }", "1", "2"},
           {k + "{ extern D int f(); *p = f(); } int f() { return @; }", "1", "2"},
           {"namespace a { extern \"C\" D int f(); } extern \"C\" int f() { return @; }" + k + "{ a::f(); }", "1", "2"},
           {"struct A { D int f(); }; int A::f() { return @; }" + k + "{ *p = A().f(); }", "1", "2"},
           {"template <class T> D int f() { return 0; } template <> int f<int>() { return @; }" + k + "{ f<int>(); }",
            "1", "2"},
           {"template <class T> struct A { D int f() { return 0; } }; template <> int A<int>::f() { return @; }" + k +
                "{ A<int>().f(); }",
            "1", "2"},
           {"struct A { D int operator()(); }; using B = A; D int B::operator()() { return @; }" + k + "{ A()(); }",
            "1", "2"},
           {"extern \"C\" D int f() { return @; }" + k + R"({ asm("call\tf;"); })", "1", "2"},
           {"struct A {}; D int* begin(A) { return @; }" + k + "{ for (int x : A()) {} }", "0", "nullptr"},
           {"D int operator\"\"_n(unsigned long long) { return @; }" + k + "{ *p = 1_n; }", "1", "2"},
           {"D int customise(Pair) { return @; }" + k + "{ *p = visit(Pair()); }", "1", "2"},
           {"template <> struct Traits<Pair> { static constexpr int size = @; };" + k + "{ *p = visit(Pair()); }", "1",
            "2"},
           {"\n#pragma pack(@)\nstruct A { char c; int i; };" + k + "{ *p = sizeof(A); }", "1", "2"},
           {"G __attribute__((launch_bounds(@))) void k(int* p);" + k + "{}", "32", "64"},
           {"struct Op { D int operator()() { return @; } };" + generic + "{ t(); }", "1", "2", "_Z1kI2OpEvT_"},
           {"typedef struct { @ x; } Op;" + generic + "{ t.x = 1; }", "int", "float", "_Z1kI2OpEvT_"},
           {"namespace v2 { struct Op { @ x; }; }" + generic + "{ t.x = 1; }", "int", "float", "_Z1kIN2v22OpEEvT_"},
           {generic + "{ t(); } void host() { const int n = @; k<<<1, 1>>>([] D { return n; }); }", "1", "2",
            "_Z1kIZ4hostvEUlvE_EvT_"},
       }) {
    EXPECT_TRUE(edit.is_reached()) << edit.text;
  }
}

TEST(KernelReach, LeavesOutWhatCannot) {
  const std::string k = "D int f() { return 1; } G void k(int* p) { *p = f(); }";
  for (const KernelEdit& edit : std::vector<KernelEdit>{
           {"@" + k, "", "\n\n\n\n\n\n\n\n\n\n\n"},
           {k + "G void other(int* p) { *p = @; }", "1", "2"},
           {k + "D int g() { return @; } G void other(int* p) { *p = g(); }", "1", "2"},
           {k + "void host() { k<<<@, 1>>>(0); }", "1", "host_only(2)"},
           {k + "@", "", "struct Added {}; int added(Added) { return 1; } G void third() {}"},
           {"struct A { int host() { return @; } }; G void k(A) {}", "1", "2", "_Z1k1A"},
           {"template <int> G void k() {} @", "", "template G void k<1>();", "_Z1kILi0EEvv"},
       }) {
    EXPECT_FALSE(edit.is_reached()) << edit.text;
  }
}

TEST(KernelReach, HasPlacesOnlyIfTheyMatter) {
  const std::string k = "D int f() { return 1; } G void k(int* p) { *p = f(); }";
  EXPECT_TRUE((KernelEdit{"@" + k, "", "\n"}.is_reached(true)));
  EXPECT_FALSE((KernelEdit{k + "@ G void other() {}", "", "\n"}.is_reached(true)));
}

TEST(KernelReach, TellsWhoMayUseAStaticVariable) {
  for (const auto& [body, has_state] : std::vector<std::pair<std::string, bool>>{
           {"static int n;", true},
           {"static const char* name{};", true},
           {"static A a(1);", true},
           {"static const int n = 1; constexpr static int m = 2; static __attribute__((shared)) int s[2];", false},
           {"struct A { static void f(int) noexcept {} static int g() { return 1; } };", false}}) {
    Sliced sliced(
        "", fmt::format("__attribute__((device)) void f() {{{}}} __attribute__((global)) void k() {{ f(); }}", body),
        {.cuda = true});
    EXPECT_EQ(sliced->kernels(1, false).has_state(0, "_Z1kv"), has_state) << body;
  }
}

TEST(KernelText, TellsWhichBodiesMayStandInABlock) {
  for (const auto& [body, can_nest] : std::vector<std::pair<std::string, bool>>{
           {"*p = n; int m = 2 * n, q = f<int>(1, n); if (n) *p = 1; { int n; }", true},
           {"int n;", false},
           {"const A<int>* p = 0;", false},
           {"int m = 1, *n;", false},
           {"auto [m, n] = f();", false}}) {
    Sliced sliced("", fmt::format("template <class T> __attribute__((global)) void k(T* p, int n) {{{}}}", body),
                  {.cuda = true});
    const KernelText text = sliced->kernels(1, false).text();
    EXPECT_EQ(text.definitions.at(0).can_nest, can_nest) << body;
    EXPECT_EQ(text.definitions[0].before + text.definitions[0].body + text.rest, sliced->text(1));
  }
}

TEST(Launches, OnlyANameThatCanMeanALibrarysDeviceConstantKeepsHostCode) {
  constexpr std::string_view library =
      "namespace lib { __attribute__((device)) constexpr int size = 1; } struct List { int size(); };";
  const auto keeps = [&](const std::string& body) {
    return static_cast<bool>(
        Sliced(library, "int launcher(List x) { " + body + " }", {.cuda = true}).keeps("launcher", 1));
  };
  EXPECT_FALSE(keeps("int size = x.size(); return size;"));
  EXPECT_TRUE(keeps("return lib::size;"));
  EXPECT_TRUE(keeps("using namespace lib; return size;"));
}

TEST(Kernels, AreLaunchedByEarlierTextOnlyIfThatSaysSo) {
  const std::string user =
      "struct Own {}; template <class T> __attribute__((global)) void k(T) {}\n"
      "int main() { k<<<1, 1>>>(1); return apply(Own()); }";
  const auto with = [&](std::string_view statement) {
    const std::string library = fmt::format("template <class T> int apply(T x) {{ {}; return 4711; }}", statement);
    return Sliced(library, user, {.cuda = true}).keeps("4711", 1);
  };
  EXPECT_FALSE(with("for (int k = 0; k < 3; ++k) x.add(k << 1)"));
  EXPECT_TRUE(with("k<<<1, 1>>>(x)"));
  EXPECT_TRUE(with("k<decltype(x)><<<1, 1>>>(x)"));
}

}  // namespace
}  // namespace fatwood::slicer
