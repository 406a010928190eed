#include <gtest/gtest.h>

#include <random>

#include "base/compression.h"
#include "base/throws.h"
#include "engine/build.h"
#include "engine/share/bundle.h"
#include "engine/share/portable.h"
#include "engine/share/version1.h"

namespace fatwood {
namespace {

// Users keep bundles and remotes across releases, so these spell version 1 out, apart from the code that writes it.
class Version1 : public testing::Test {
 protected:
  Version1() {
    make_folders(folder.path() / "include");
    write_file(folder.path() / "include/value.h", "header");
    request.working_directory = folder.path();
    request.sources = {{folder.path() / "main.cpp", Language::cxx, {"-I", folder.path() / "include", "-O2"}}};
    request.generated = {{folder.path() / "main.cpp", "source"}};
    options.store = folder.path() / "store";

    BinaryWriter writer;
    writer.number(1).number(0).text("/old/include/value.h").digest(digest_of("header"));
    list = writer.number(1).number(5).text("value.h").bytes();

    writer = {};
    writer.text("fatwood parcel 1").text("old").digest(key).digest({}).texts(Arguments{"/old", "/old/include", "", ""});
    writer.number(1).text("/bin/absent++").digest({1, 1}).digest({2, 2}).number(0);
    writer.number(1).digest({3, 3}).digest(digest_of("product")).text("warning");
    manifest =
        writer.text(BlobId::to("product").sha256).number(7).text(BlobId::to(list).sha256).number(list.size()).bytes();
  }

  [[nodiscard]] std::string bundle() const {
    BinaryWriter writer;
    for (const std::string& part : {std::string("product"), list})
      writer.number(1).text(BlobId::to(part).sha256).text(part);
    return "fatwood bundle 1\n" + writer.number(2).text(BlobId::to(manifest).sha256).text(manifest).number(0).bytes();
  }

  TemporaryFolder folder;
  Request request{.name = "old", .cxx = {"absent++"}, .link_flags = {"-lm"}, .environment = {{"PATH", "/nowhere"}}};
  BuildOptions options;
  Digest key = Digest::from_hex("c44bb5eb29f15fd40ff32ea34f8ca19d").value();
  std::string list;
  std::string manifest;
};

TEST_F(Version1, ABundleServesTheRequestThatItWasBuiltFor) {
  ASSERT_EQ(PortableRequest(request, options).key.hex(), key.hex());
  EXPECT_EQ(read_bundle(Store(options.store), bundle(), {}), Arguments{"old"});
  const BuildResult result = build(request, options);
  EXPECT_EQ(read_file(result.artifact), "product");
  EXPECT_EQ(result.warnings, "warning");
  write_file(folder.path() / "value.h", "shadow");
  EXPECT_TRUE(throws(ErrorKind::missing_tool, "value.h is new", [&] { return build(request, options); }));
}

// The second version wraps the same description of a build.
TEST_F(Version1, ItsSuccessorsBundleServesTheSameRequest) {
  BinaryWriter head;
  head.text("old").digest(key).digest({}).texts(Arguments{"/old", "/old/include", "", ""}).number(0).number(0);
  head.number(0).digest(digest_of("product")).text("warning");
  BinaryWriter inputs;
  inputs.number(1).text("/old/include").number(0).text("").number(1).text("value.h").number(1);
  inputs.digest(digest_of("header")).number(0);
  const std::string file = compress("product");
  BinaryWriter entry;
  entry.text("fatwood 2 product " + key.hex()).text(head.bytes());
  entry.number(1).digest(digest_of("product")).number(7).text("").text(BlobId::to(file).sha256).number(file.size());
  entry.number(1).digest(digest_of(inputs.bytes())).number(inputs.bytes().size()).text(inputs.bytes());
  entry.text("").number(0).number(1500);
  const std::string sealed = BinaryWriter().digest({}).text("").text("").text(compress(entry.bytes())).bytes();
  BinaryWriter items;
  items.number(1).text(BlobId::to(file).sha256).text(file).number(2).text(BlobId::to(sealed).sha256).text(sealed);
  EXPECT_EQ(read_bundle(Store(options.store), "fatwood bundle 2\n" + items.number(0).bytes(), {}), Arguments{"old"});
  EXPECT_EQ(read_file(build(request, options).artifact), "product");
  write_file(folder.path() / "include/value.h", "edited");
  EXPECT_TRUE(throws(ErrorKind::missing_tool, "value.h differs", [&] { return build(request, options); }));
}

// A tool's first digest may be of its size and time, and the second is then of its content.
TEST_F(Version1, ALibraryInAStoredBuildCountsByItsContent) {
  BinaryWriter writer;
  writer.text("old").digest(key).digest({}).texts(Arguments{"/old", "/old/include", "", ""}).number(0);
  writer.number(1).text("/old/libx.so").digest({1, 1}).digest(digest_of("library"));
  writer.number(0).digest(digest_of("product")).text("").number(1);
  const Store store(options.store);
  store.put_record("parcel", key, writer.bytes());
  store.put_blob("product");
  write_file(folder.path() / "libx.so", "library");
  EXPECT_EQ(read_file(build(request, options).artifact), "product");
  write_file(folder.path() / "libx.so", "another");
  EXPECT_TRUE(throws(ErrorKind::missing_tool, "libx.so differs", [&] { return build(request, options); }));
}

TEST_F(Version1, AStoredBuildThatKnowsALibraryBySizeAndTimeOpensWithoutCompilers) {
  write_file(folder.path() / "libx.so", "library");
  const auto modified = static_cast<std::uint64_t>(identify(folder.path() / "libx.so").value().modified_ns);
  BinaryWriter writer;
  writer.text("old").digest(key).digest({}).texts(Arguments{"/old", "/old/include", "", ""}).number(0);
  writer.number(1).text("/old/libx.so").digest(Hasher().add(std::uint64_t{7}).add(modified).finish()).digest({});
  writer.number(0).digest(digest_of("product")).text("").number(0);
  const Store store(options.store);
  store.put_record("parcel", key, writer.bytes());
  store.put_blob("product");
  EXPECT_EQ(read_file(build(request, options).artifact), "product");
  write_file(folder.path() / "libx.so", "a longer one");
  EXPECT_TRUE(throws(ErrorKind::missing_tool, "libx.so differs", [&] { return build(request, options); }));
}

TEST_F(Version1, AMangledManifestOrListIsRefusedOrHarmless) {
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string mangled_manifest = manifest;
    std::string mangled_list = list;
    std::string& victim = round % 2 == 0 ? mangled_manifest : mangled_list;
    victim[random() % victim.size()] = static_cast<char>(random());
    const Store store(options.store);
    try {
      BuildManifest parsed(mangled_manifest);
      parsed.unpack_inputs(store, [&](const BlobId&) { return mangled_list; });
      parsed.unpack_product(store, [](const BlobId&) { return "product"; });
      store_shared_build(store, parsed.shared());
      const auto result = find_fresh(request, options);
      EXPECT_TRUE(!result || read_file(result->artifact) == "product");
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::damaged);
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
}

}  // namespace
}  // namespace fatwood
