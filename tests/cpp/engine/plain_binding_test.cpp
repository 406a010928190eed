#include "engine/unit/plain_binding.h"

#include <gmock/gmock.h>

#include <random>

namespace fatwood {
namespace {

std::string binding_of(std::string_view declarations, std::string_view name = "f") {
  return "#include <torch/extension.h>\n" + std::string(declarations) +
         "\nPYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {\n" + "m.def(\"" + std::string(name) +
         "\", torch::wrap_pybind_function(" + std::string(name) + "), \"text\");\n}";
}

std::string nameless(const std::string& source) { return read_plain_binding(source).value().nameless; }

TEST(PlainBinding, OnlySignaturesCount) {
  const std::string first = nameless(binding_of("torch::Tensor f(const torch::Tensor& x, std::vector<int> sizes);"));
  EXPECT_EQ(first, nameless(binding_of("#include <torch/extension.h>\r\n// why\r\ntorch::Tensor\r\n  scale(const "
                                       "torch::Tensor &input /* in */, std::vector< int >) ;",
                                       "scale")));
  EXPECT_NE(first, nameless(binding_of("torch::Tensor f(torch::Tensor& x, std::vector<int> sizes);")));
  EXPECT_NE(nameless(binding_of("int f(unsigned x);")), nameless(binding_of("int f(unsigned long);")));
  EXPECT_THAT(nameless(binding_of("int f(float eps = 1e-5f);")), testing::HasSubstr("(float = 1e-5f);"));
}

TEST(PlainBinding, AnythingElseIsLeftToTheCompiler) {
  for (const std::string_view text :
       {"int f() { return 1; }", "int f(); int f(int);", "int f(Mine x);", "int f(const Mine);", "int f(at::Mine);",
        "int f(int x, int x);", "int f(void x);", "int f(int x = y);", "int f(int& & x);", "int f(int __x);",
        "int g();", "#define int long\nint f();", "extern \"C\" int f();", "int f(); int m();",
        "int f(); // \\\nint g();", "int f(int,);"}) {
    EXPECT_FALSE(read_plain_binding(binding_of(text))) << text;
  }
  EXPECT_FALSE(read_plain_binding(binding_of("int f();") + " int more;"));
}

TEST(PlainBinding, DamagedTextIsRefusedOrLosesNoFunction) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string source = binding_of("std::tuple<int, float> f(const at::Tensor& x, bool y = true);");
    source.replace(random() % source.size(), random() % 4, random() % 2, "(),;<>:&=\"/* \n{}x"[random() % 17]);
    if (const auto binding = read_plain_binding(source)) {
      EXPECT_EQ(binding->functions.size(), 1) << source;
    }
  }
}

}  // namespace
}  // namespace fatwood
