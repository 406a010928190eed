#include "store/store.h"

#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "base/disk.h"
#include "base/process.h"
#include "base/throws.h"
#include "store/lease.h"
#include "store/upkeep.h"

namespace fatwood {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t large = 300'000;
constexpr std::uint64_t block = Store::block_size;

class Storing : public testing::Test {
 protected:
  // Makes every file look that much older.
  void pass(std::chrono::minutes time) const {
    for (const auto& entry : fs::recursive_directory_iterator(store.folder())) {
      std::error_code is_a_folder;  // which MinGW cannot open
      fs::last_write_time(entry.path(), fs::last_write_time(entry.path()) - time, is_a_folder);
    }
  }

  [[nodiscard]] bool is_there(const Digest& blob) const { return fs::exists(store.blob_path(blob)); }

  TemporaryFolder folder;
  Store store{folder.path() / "store"};
  Digest key = digest_of("key");
};

TEST_F(Storing, ItIsClosedToOtherUsers) {
  if (on_windows) GTEST_SKIP() << "a folder inherits its rights there";
  store.put_blob("text");
  EXPECT_EQ(fs::status(store.folder()).permissions(), fs::perms::owner_all);
}

TEST_F(Storing, AnyDamageIsAMissThatInspectionFindsAndWritingCures) {
  const std::string text(large, 'x');
  const std::vector<std::function<void(const fs::path&)>> harms = {
      [](const fs::path& path) { fs::resize_file(path, 0); }, [](const fs::path& path) { append_to_file(path, "\n"); },
      [](const fs::path& path) { write_file(path, 'y' + read_file(path).substr(1)); },
      [](const fs::path& path) { make_folders((fs::remove(path), path)); }};
  for (const auto& harm : harms) {
    const Digest blob = store.put_blob(text);
    store.put_record("kind", key, text);
    std::this_thread::sleep_for(25ms);  // from now on the blob's identity spares the hash
    ASSERT_TRUE(store.has_blob(blob));
    ASSERT_EQ(store.read_record("kind", key), text);
    harm(store.blob_path(blob));
    harm(store.record_path("kind", key));
    EXPECT_FALSE(store.has_blob(blob) || store.read_blob(blob) || store.read_record("kind", key));
  }
  EXPECT_EQ(inspect(store).damaged.size(), 2);
  EXPECT_EQ(inspect(store).damaged.size(), 0);
}

TEST_F(Storing, AWriteSurvivesItsRemoval) {
  if (on_windows) GTEST_SKIP() << "a folder with an open file stays where it is";
  ASSERT_TRUE(store.prepare());
  const fs::path blobs = store.blob_path(key).parent_path();
  make_folders(blobs);
  const std::jthread remover([&](const std::stop_token& stop) {
    while (fs::is_empty(blobs) && !stop.stop_requested()) std::this_thread::yield();
    fs::rename(store.folder(), folder.path() / "removed");
  });
  // So large that its draft is seen.
  EXPECT_NO_THROW(store.put_blob(std::string(100 * large, 'x')));
}

TEST_F(Storing, AFileHashedInPiecesHasTheDigestOfItsText) {
  for (const std::size_t size : {0, 1, 65536, 300'001}) {
    write_file(folder.path() / "file", std::string(size, 'x'));
    EXPECT_EQ(store.content_of(folder.path() / "file"), digest_of(std::string(size, 'x')));
  }
}

TEST_F(Storing, OneThatActsEmptyFindsOnlyWhatItHasWritten) {
  store.put_record("kind", key, "old");
  const Store forgetful = store.as_if_empty();
  EXPECT_EQ(forgetful.read_record("kind", key), std::nullopt);
  forgetful.put_record("kind", key, "new");
  EXPECT_EQ(forgetful.read_record("kind", key), "new");
  EXPECT_EQ(store.read_record("kind", key), "new");
}

TEST_F(Storing, PruningRemovesWhatWasUsedLongestAgo) {
  const Digest small_old = store.put_blob("old");
  const Digest large_old = store.put_blob(std::string(large, 'x'));
  pass(5min);
  const Digest idle = store.put_blob("newer");
  pass(5min);
  std::this_thread::sleep_for(25ms);
  ASSERT_TRUE(store.has_blob(small_old) && store.has_blob(large_old));
  const std::uint64_t size = prune(store, 1 << 30, 0).left.bytes;
  EXPECT_EQ(prune(store, size - 1, size - 1).removed.files, 1);
  EXPECT_TRUE(is_there(small_old) && is_there(large_old) && !is_there(idle));
}

TEST_F(Storing, ALeaseProtectsWhatHasBeenUsedSinceItBegan) {
  const Digest idle = store.put_blob("idle");
  const Digest read = store.put_blob("read");
  pass(1min);
  {
    const Lease lease(store);
    const Digest written = store.put_blob("written");
    ASSERT_TRUE(store.read_blob(read));
    EXPECT_EQ(prune(store, 0, 0).left.files, 2);
    EXPECT_TRUE(is_there(read) && is_there(written) && !is_there(idle));
  }
  EXPECT_EQ(prune(store, 0, 0).left.files, 0);
}

TEST_F(Storing, PruningClearsAwayWhatKilledProcessesLeft) {
  if (on_windows) GTEST_SKIP() << "the test cannot make a folder look old there";
  const std::vector<fs::path> litter = {"leases/dead", "locks/dead", "scratch/fatwood-dead/file",
                                        "blobs/.fatwood-dead"};
  for (const fs::path& name : litter) {
    make_folders((store.folder() / name).parent_path());
    write_file(store.folder() / name, "left");
  }
  pass(60min);
  const ScratchArea in_use = store.scratch();
  prune(store, 1 << 30, 0);
  for (const fs::path& name : litter) EXPECT_FALSE(fs::exists(store.folder() / name)) << name.native();
  EXPECT_TRUE(fs::exists(in_use.path()));
}

TEST_F(Storing, TheTallyTellsWhenToPrune) {
  store.put_blob("one");
  EXPECT_TRUE(needs_pruning(store, 2 * block)) << "a store that was never measured";
  prune(store, 2 * block, 0);
  store.put_blob("two");
  EXPECT_FALSE(needs_pruning(store, 2 * block));
  store.put_record("kind", key, "three");
  EXPECT_TRUE(needs_pruning(store, 2 * block));
}

TEST_F(Storing, NobodyWaitsForAHolderWhoHasDiedAndLeftTheLockToAChild) {
  if (on_windows) GTEST_SKIP() << "no child inherits a lock there";
  const FileLock inherited = store.lock(key, {});
  const fs::path path = store.folder() / "locks" / key.hex();
  EXPECT_FALSE(store.try_lock(key, 1min));
  const std::string dead = run_process({{"sh", "-c", "printf $$"}, {}, current_environment()}).standard_output;
  const std::string signature = read_file(path);
  write_file(path, "process " + dead + signature.substr(signature.find(" on ")));
  const auto stand_in = store.try_lock(key, 1min);
  EXPECT_TRUE(stand_in);
  EXPECT_FALSE(store.try_lock(key, 1min));
}

TEST_F(Storing, AScratchAreaRemovesOnlyThoseOfTheDead) {
  const ScratchArea living(folder.path());
  const TemporaryFolder dead(folder.path());
  const TemporaryFolder other(folder.path());
  write_file(dead.path() / "in-use", read_file(living.path() / "in-use"));
  const ScratchArea next(folder.path());
  EXPECT_TRUE(fs::exists(living.path()) && fs::exists(other.path()) && !fs::exists(dead.path()));
}

TEST(Sizes, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_size("0", "it"), 0);
  EXPECT_EQ(parse_size(" 500 mb\r", "it"), 500 << 20);
  EXPECT_EQ(parse_size("1.5GiB", "it"), 3 << 29);
  for (const char* text : {"", "5", "G", "-1G", "1,5G", "1e3G", "nanG", "infG", "2X", "1GG", "99999999999T"}) {
    EXPECT_TRUE(throws(ErrorKind::bad_value, "LIMIT", [&] { return parse_size(text, "LIMIT"); })) << text;
  }
  std::mt19937_64 random(1);
  for (int round = 0; round < 1000; ++round) {
    const auto bytes = static_cast<double>(random() >> (10 + random() % 54));
    const std::string text = format_size(static_cast<std::uint64_t>(bytes));
    EXPECT_NEAR(static_cast<double>(parse_size(text, "it")), bytes, bytes * 0.05) << text;
  }
}

}  // namespace
}  // namespace fatwood
