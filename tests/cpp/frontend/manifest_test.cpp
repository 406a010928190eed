#include <random>

#include "base/text.h"
#include "frontend/repo.h"

namespace fatwood::kernels {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view fifth_edition = R"([general]
name = "my-op"
version = 3
edition = 5
license = "MIT"
backends = ["cuda", "rocm"]
python-depends = ["einops"]
kernel-depends = [{repo-id = "a/b", version = 2}]
[general.hub]
repo-id = "me/my-op"
[general.cuda]
minver = "12.8"
python-depends = ["nvidia-cutlass-dsl"]
[torch]
src = ["bind.cpp"]
stable-abi = {cuda = "2.10"}
[kernel.first]
backend = "cuda"
depends = ["torch", "cutlass_3_8"]
src = ["./a.cu"]
cuda-capabilities = ["9.0a", "8.0+PTX"]
)";

TEST_F(Repo, TheFirstEditionNamesLanguages) {
  const Manifest manifest = read(R"(general.name = "My_op"
torch.src = ["bind.cpp"]
kernel.a = {language = "cuda-hipify", src = ["a.cu"], depends = ["torch"], rocm-archs = ["gfx90a"]}
kernel.b = {src = ["b.cu"], depends = []})");
  EXPECT_EQ(manifest.name, "my-op");
  EXPECT_EQ(manifest.python_name, "My_op");
  EXPECT_THAT(manifest.backends, ElementsAre("cuda", "rocm"));
  EXPECT_EQ(manifest.kernels.size(), 3);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Repo, EachEditionSaysInItsOwnWayThatNothingIsCompiled) {
  for (const char* text : {"general.name = 'ab'\ntorch.universal = true", "general = {name = 'ab', universal = true}",
                           "general = {name = 'ab', backends = ['cpu']}",
                           "general = {name = 'ab', backends = ['cpu']}\ntorch-noarch.cuda_capabilities = ['9.0']"}) {
    EXPECT_TRUE(read(text).python_only) << text;
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Repo, TheSecondEditionHasItsBoundsInGeneral) {
  const Manifest manifest = read(
      "general = {name = 'ab', universal = false, cuda-maxver = '12.9'}\n[torch]\n"
      "[kernel.a]\nbackend = 'cpu'\nsrc = []\n");
  EXPECT_EQ(manifest.cuda.most, Release(12, 9));
  EXPECT_THAT(manifest.backends, ElementsAre("cpu"));
  EXPECT_FALSE(manifest.python_only);
}

TEST_F(Repo, TheFifthEditionGoesByBackend) {
  const Manifest manifest = read(fifth_edition);
  EXPECT_EQ(manifest.stable_abi_for("cuda"), Release(2, 10));
  EXPECT_EQ(manifest.stable_abi_for("rocm"), std::nullopt);
  EXPECT_THAT(manifest.dependencies_for("cuda").python, ElementsAre("einops", "nvidia-cutlass-dsl"));
  EXPECT_THAT(manifest.dependencies_for("rocm").python, ElementsAre("einops"));
  EXPECT_EQ(manifest.dependencies_for("rocm").kernels.at(0).version, 2);
  EXPECT_EQ(manifest.kernels.at(0).cutlass, Release(3, 8));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Repo, TheSixthEditionNamesLanguagesAgain) {
  const std::string text = replace_all(fifth_edition, "edition = 5", "edition = 6");
  EXPECT_EQ(read(replace_all(text, "backend = \"cuda\"", "language = \"cpp-cuda\"")).kernels.at(0).backend, "cuda");
  EXPECT_THAT([&] { read(text); }, throws_mentioning("line 17: kernel.first lacks the key 'language'", "edition 6"));
}

TEST_F(Repo, OrdinarySpellingsMakeNoDifference) {
  const Manifest manifest = read("\xEF\xBB\xBF# caf\xE9\r\n" + replace_all(fifth_edition, "\n", " \t# \xFC\r\n"));
  EXPECT_EQ(manifest.name, "my-op");
  EXPECT_EQ(manifest.kernels.at(0).files.at(0).path, "a.cu");
}

TEST_F(Repo, AnUnknownKeyIsAWarning) {
  read(std::string(fifth_edition) + "colour = 'red'\n[future]\nkey = 1\n");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("line 23: future is"), HasSubstr("line 22: kernel.first.colour is")));
}

TEST_F(Repo, AMistakeGetsItsFileLineAndKey) {
  const auto expect = [&](std::string_view from, std::string_view to, const char* message) {
    EXPECT_THAT([&] { read(replace_all(fifth_edition, from, to)); }, throws_mentioning(at("repo/build.toml"), message));
  };
  expect("version = 3", "version = '3'", "line 3: general.version must be a whole number");
  expect("edition = 5", "edition = 9", "line 4: general.edition is 9");
  expect("name = \"my-op\"", "", "line 1: general lacks the key 'name'");
  expect("\"my-op\"", "\"../../up\"", "line 2: general.name cannot be");
  expect("\"./a.cu\"", "\"x/../../a.cu\"",
         "line 20: kernel.first.src has \"x/../../a.cu\", which is not a path within");
  expect("\"./a.cu\"", "\"/a.cu\"", "line 20: kernel.first.src");
  expect("\"12.8\"", "12.8", "line 12: general.cuda.minver must be a string");
  expect("9.0a", "90", "line 21: kernel.first.cuda-capabilities has \"90\"");
  expect("\"rocm\"]", "\"tpu2\"]", "line 6: general.backends names the backend \"tpu2\"");
  expect("license = \"MIT\"", "license = \"MIT", "line 5");
  expect("version = 2", "version = 2, revision = 'x'", "line 8: general.kernel-depends needs either");
}

TEST_F(Repo, FilesPastTheLimitsAreRefused) {
  std::string deep = "a";
  for (int part = 0; part < 900; ++part) deep += ".a";
  EXPECT_THAT([&] { read(deep + " = 1"); }, throws_mentioning("nested more than 32"));
  EXPECT_THAT([&] { read(deep + deep + " = 1"); }, throws_mentioning("too large"));
  EXPECT_THAT(
      [&] {
        read(R"(x = ["""\""""", '\'] # ")"
             "\n" +
             deep + deep + " = 1");
      },
      throws_mentioning("too large"));
  EXPECT_EQ(read("general = {name = 'ab', license = '" + deep + deep + "'}").license.size(), 2 * deep.size());
  EXPECT_THAT([&] { read("a = " + std::string(100'000, '[')); }, throws_mentioning("line 1"));
  EXPECT_THAT([&] { read(std::string("\xFF\xFE[\0g\0", 6)); }, throws_mentioning("Save it as UTF-8"));
}

TEST_F(Repo, ADamagedFileIsReadOrRefusedByLine) {
  constexpr std::string_view alphabet = "[]{}=.,\"'\\#\n\r -_+:09aeT\xE9";
  std::mt19937 random(5);  // NOLINT(cert-msc51-cpp)
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string text(fifth_edition);
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      text.replace(random() % text.size(), random() % 3, random() % 3, alphabet[random() % alphabet.size()]);
    }
    try {
      EXPECT_EQ(read(text).python_name.find_first_of("/.\\"), std::string::npos);
    } catch (const Error& error) {
      ++refused;
      EXPECT_THAT(error.what(), HasSubstr("build.toml, line "));
    }
  }
  EXPECT_GT(refused, 500);
  EXPECT_LT(refused, 1400);
}

}  // namespace
}  // namespace fatwood::kernels
